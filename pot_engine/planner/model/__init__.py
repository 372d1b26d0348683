"""The model planner: prompts out to an OpenAI-compatible endpoint, and program text back.

Nothing here runs a program or trusts a reply. That is the controller's work, in `solve/`.
"""
