"""The commands for results that people bring: ask, tell, add and withdraw, and the sheet that goes round."""
