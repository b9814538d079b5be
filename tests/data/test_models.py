import pytest

from course_utils.data import SOURCES
from course_utils.data.models import MODELS
from course_utils.tokenization import load_tokenizer, train_wordpiece
from course_utils.transformer import load_model


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_a_model_goes_by_both_its_names_in_every_loader(model):
    short, full = load_tokenizer(model.name), load_tokenizer(model.repository)
    assert short.encode("Low tide, señor.") == full.encode("Low tide, señor.")
    assert model.source("vocabulary") in SOURCES
    for name in (model.name, model.repository) if model.weights else ():
        assert load_model(name).config.vocab_size == short.vocab_size


def test_a_saved_tokenizer_still_opens_under_a_models_short_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train_wordpiece(["ab"], 9).save("bert-base-NER")
    assert load_tokenizer("bert-base-NER").vocab_size == 9
