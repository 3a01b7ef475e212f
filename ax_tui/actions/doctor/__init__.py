"""Probes of everything that ax depends on, each with its fix."""
