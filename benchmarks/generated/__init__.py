"""Small seeded Foundry projects, and a check of a campaign's verdicts on them against plain `forge test`.

Nothing here imports Understudy. To add a feature, write one function in `features/`.
"""
