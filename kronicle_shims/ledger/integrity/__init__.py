"""Proving that a store is whole, signing its history, and mending what can be derived again."""
