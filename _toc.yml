format: jb-book
root: chapters/index
parts:
  - caption: Start
    chapters:
      - file: chapters/setup
      - file: chapters/teaching
      - file: chapters/lectures
  - caption: Tokens
    numbered: 1
    chapters:
      - file: chapters/01_text_to_tokens
      - file: chapters/02_byte_pair_encoding
      - file: chapters/03_wordpiece_and_unigram
      - file: chapters/04_what_tokens_cost
  - caption: Build a tokenizer
    chapters:
      - file: exercises/project_1_tokenizer
  - caption: Before you train
    chapters:
      - file: chapters/primer
  - caption: Vectors
    numbered: 1
    chapters:
      - file: chapters/05_the_embedding_table
      - file: chapters/06_word2vec
      - file: chapters/07_the_geometry_of_meaning
  - caption: Build word vectors
    chapters:
      - file: exercises/project_2_word_vectors
  - caption: Before the transformer
    chapters:
      - file: chapters/attention
  - caption: Context
    numbered: 1
    chapters:
      - file: chapters/08_positional_encoding
      - file: chapters/09_contextual_embeddings
      - file: chapters/10_pretraining_bert
      - file: chapters/11_fine_tuning_bert
      - file: chapters/12_the_bert_family
  - caption: Build BERT
    chapters:
      - file: exercises/project_3_bert
  - caption: Search
    numbered: 1
    chapters:
      - file: chapters/13_retrieval
  - caption: Build a search engine
    chapters:
      - file: exercises/project_4_search
  - caption: Today
    numbered: 1
    chapters:
      - file: chapters/14_tokenizers_at_work
      - file: chapters/15_todays_embedding_models
      - file: chapters/16_search_at_scale
  - caption: Your own search
    chapters:
      - file: chapters/final_project
      - file: chapters/final_starter
  - caption: Exercises
    chapters:
      - file: exercises/01_text_to_tokens
      - file: exercises/02_byte_pair_encoding
      - file: exercises/03_wordpiece_and_unigram
      - file: exercises/04_what_tokens_cost
      - file: exercises/05_the_embedding_table
      - file: exercises/06_word2vec
      - file: exercises/07_the_geometry_of_meaning
      - file: exercises/08_positional_encoding
      - file: exercises/09_contextual_embeddings
      - file: exercises/10_pretraining_bert
      - file: exercises/11_fine_tuning_bert
      - file: exercises/12_the_bert_family
      - file: exercises/13_retrieval
      - file: exercises/14_tokenizers_at_work
      - file: exercises/15_todays_embedding_models
      - file: exercises/16_search_at_scale
  - caption: Look up
    chapters:
      - file: chapters/glossary
      - file: chapters/parity
      - file: chapters/api
      - file: chapters/references
      - file: chapters/credits
