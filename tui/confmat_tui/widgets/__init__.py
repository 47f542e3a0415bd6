"""Panels: each turns a part of the session into lines of styled text."""
