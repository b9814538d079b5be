"""The one table of the models that the course knows by name.

The cache's sources and every loader take their names from here.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Model:
    """A repository on huggingface.co, and a checksum for each part that we use."""

    repository: str
    commit: str  # that the checksums were taken from
    credit: str
    licence: str = "Apache 2.0"
    weights: str = ""
    settings: str = ""  # how it cuts a text and pools its vectors
    vocabulary: str = ""
    vocabulary_files: tuple[str, ...] = ("tokenizer.json",)
    borrows: str = ""  # the model whose vocabulary it took over
    english: bool = False  # whether it is an embedder that learnt only English
    prompts: tuple[
        tuple[str, str], ...
    ] = ()  # that its card asks for, and its files lack

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    def source(self, part: str) -> str:
        """The source that holds its "weights", "settings" or "vocabulary"."""
        return (
            self.borrows or self.name if part == "vocabulary" else f"{self.name}-{part}"
        )


WITH_SETTINGS = ("tokenizer.json", "tokenizer_config.json")

MODELS = (
    Model(
        "openai-community/gpt2",
        commit="607a30d783dfa663caf39e06633721c8d4cfcd7e",
        credit="OpenAI",
        licence="MIT",
        weights="62246543ac14f9e1145ab6307f2b40cbf5db5bdfa045d8fb13f5d8184f456d20",
        vocabulary="0198f749770faa288302d57851d648e75a8c3ae05799c60803028d329ed6c2b2",
        vocabulary_files=("vocab.json", "merges.txt"),
    ),
    Model(
        "google-bert/bert-base-uncased",
        commit="86b5e0934494bd15c9632b12f734a8a67f723594",
        credit="Google",
        weights="595c36c0eacc2d1b3ce9edbdf307f9103a172eef2eb2e6a916c8e2e945249dd7",
        vocabulary="413e7ab9ff2fedd112807f5f74d58da0c7d46dbdb79ddadc5f7d424428895271",
    ),
    Model(
        "google-bert/bert-base-cased",
        commit="cd5ef92a9fb2f889e972770a36d4ed042daf221e",
        credit="Google",
        vocabulary="116571cef846cb6e0cf8d014e6a211e01d9a2dad7281dd9e086b656718f9b4c2",
    ),
    Model(
        "google-bert/bert-base-multilingual-cased",
        commit="3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
        credit="Google",
        weights="36267696d3b91608230ae6cb6143dd2b6cd4cb07e4d125f6e0fb08ceb71dc377",
        vocabulary="e5306d49c7331f65a8b975fee9580cf3d63680c613f1d233b6a25050fca60339",
    ),
    Model(
        "google-t5/t5-small",
        commit="df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
        credit="Google",
        vocabulary="252b792e75607978bb015204b52b314715c5f3056bbf9b4427477987441a3693",
        vocabulary_files=("tokenizer.json", "spiece.model"),
    ),
    Model(
        "sentence-transformers/all-MiniLM-L6-v2",
        commit="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        credit="The Sentence Transformers project",
        weights="ed70379b7c9747507567fceee28b5b3e180fe892fb92bfd0318a06dca98ffb53",
        borrows="bert-base-uncased",
        english=True,
        settings="18ef007ed5effcc04e7426f531890ef16a14ae7b00f65f2dda4fa3012284b2c3",
    ),
    Model(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        commit="233902d25c440f23af6f7d6e94d2946bac0bee0a",
        credit="The Sentence Transformers project",
        weights="7b32bccf0b99f012460b1e8d1de9e3c2fe5c3c7ce7cadfee5c4bb062d0dfec2b",
        borrows="bert-base-uncased",
    ),
    Model(
        "dslim/bert-base-NER",
        commit="d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
        credit="dslim, on huggingface.co",
        licence="MIT",
        weights="bbd4b67124973530ba0f81816b4e08f4c121d52e0f3c2d00e27823b5b9aeae99",
        borrows="bert-base-cased",
    ),
    Model(
        "distilbert/distilbert-base-cased-distilled-squad",
        commit="564e9b582944a57a3e586bbb98fd6f0a4118db7f",
        credit="Hugging Face",
        weights="17aa6eae137be6b200efd722f886a28654757fc97ae203293d1c297086c7ff42",
        borrows="bert-base-cased",
    ),
    Model(
        "FacebookAI/roberta-base",
        commit="e2da8e2f811d1448a5b465c236feacd80ffbac7b",
        credit="Facebook AI",
        licence="MIT",
        vocabulary="ce2fe3c999c4c53991e7bb30983a13971f913073b85c18dd116e32016d64430f",
        vocabulary_files=WITH_SETTINGS,
    ),
    Model(
        "FacebookAI/xlm-roberta-base",
        commit="e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
        credit="Facebook AI",
        licence="MIT",
        vocabulary="931cc5b1b2250fb5e482b58ba65f8ceb73b3933ccd63a4b5ad08d00ce97d428c",
        vocabulary_files=WITH_SETTINGS,
    ),
    Model(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        commit="12fd25f77366fa6b3b4b768ec3050bf629380bac",
        credit="Hugging Face",
        weights="2cbd4cba61a44ff84b18a8a70f596035d451ad669e4c5fea8a6c786ae2eacb43",
        vocabulary="17d7faa83109db5f511148a01259cf603df5956a540b42a9dccb12e54fe9b6a9",
        vocabulary_files=WITH_SETTINGS,
    ),
    Model(
        "intfloat/e5-small-v2",
        commit="ffb93f3bd4047442299a41ebb6fa998a38507c52",
        credit="Wang and colleagues (E5, 2022)",
        licence="MIT",
        weights="f76d3336f3584d45bcc74dce7df3ffdfc522d9202f18671373c8f885e86d76c6",
        borrows="bert-base-uncased",
        english=True,
        prompts=(("query", "query: "), ("document", "passage: ")),
        settings="fa511a259be530d09392d744353818d5741f85e7f980b1a505072d28ab02be4a",
    ),
    Model(
        "ibm-granite/granite-embedding-small-english-r2",
        commit="2ab6fa8ea2d674564defd37171ae19079b864b33",
        credit="IBM",
        weights="8dceb6a7a26231a49ff8ec6ab72e88cacf73f047d36488d758c1fb658bae442f",
        vocabulary="7b320fd20bfad888b2c10717608b1cb95e3805f2076ae45f9ad393f9c6d1ee0f",
        vocabulary_files=WITH_SETTINGS,
        english=True,
        settings="b78ec100e88678a41ed76515fe288204c2534754eed8f4331f3820b21f0a3888",
    ),
    Model(
        "colbert-ir/colbertv2.0",
        commit="c1e84128e85ef755c096a95bdb06b47793b13acf",
        credit="Santhanam and colleagues (ColBERTv2, 2022)",
        licence="MIT",
        weights="45924e5b215f494e9697da57695cf88a1d708291c0472cb39f16a347df63a8ae",
        borrows="bert-base-uncased",
    ),
)


def find_model(name: object) -> Model | None:
    """By its name, with or without the owner."""
    return next((m for m in MODELS if name in (m.name, m.repository)), None)
