"""The 26 meta-features of Muñoz et al. (2021), Table 2; see docs/meta-features.md."""
