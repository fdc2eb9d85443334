"""Athena, Apollo and Hephaestus: a request goes in, text comes out, and no file is written."""
