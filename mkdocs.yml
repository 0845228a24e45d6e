# `fano site build` writes the pages to docs_dir and builds them with these settings. Edit them freely.
site_name: Knowledge  # while it is this, `name` in knowledge/fano.yaml takes its place
docs_dir: .fano/pages

theme:
  name: material
  font: false  # web fonts, like `repo_url`, would make visitors' browsers call another host
  logo: assets/fano/logo.svg
  favicon: assets/fano/logo.svg
  features: [navigation.tabs]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: white
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: black
      toggle: {icon: material/weather-sunny, name: Switch to light}

# Claims stay out of `nav`: every page repeats it, so the site would grow with the square of their number.
nav:
  - Home: index.md
  - Graph: graph/index.md
  - Topics: tags/index.md
  - Needs attention: attention/index.md

validation:
  nav:
    omitted_files: ignore

extra_css: [assets/fano/fano.css]
extra_javascript:
  - {path: assets/fano/fano.js, type: module}
