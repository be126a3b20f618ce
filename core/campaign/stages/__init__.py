"""The stages of a campaign. `pipeline.py` has their order."""
