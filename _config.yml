title: Text to Vectors
author: the Text to Vectors authors
copyright: "2026"
exclude_patterns: [".*", "**.ipynb_checkpoints", _build]

execute:
  execute_notebooks: "off" # _ext/course_outputs.py runs them
  stderr_output: error

parse:
  # Only what JupyterLab and Colab render too.
  myst_enable_extensions: [dollarmath]

html:
  extra_footer: >-
    Prose and figures: <a href="https://creativecommons.org/licenses/by/4.0/">CC BY 4.0</a>.
    Code: MIT.

latex:
  use_jupyterbook_latex: false

sphinx:
  recursive_update: true # or the theme options below would replace Jupyter Book's own
  local_extensions:
    course_site: _ext
    course_launch: _ext
    course_outputs: _ext
    course_lookup: _ext
    course_live: _ext
    course_lectures: _ext
  config:
    myst_heading_anchors: 3
    myst_heading_slug_func: course_lookup.as_in_jupyter
    mathjax_path: tex-svg-full.js
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_theme_options:
      navbar_persistent: [] # or the chapter menu's button does nothing
      navigation_with_keys: false # the arrow keys belong to the widgets
