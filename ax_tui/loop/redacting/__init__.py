"""Redact what is stored again, once, after redaction has learnt to find more."""
