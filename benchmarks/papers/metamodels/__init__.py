"""The five experiments of Díaz-Manríquez, Toscano and Coello Coello: `python -m benchmarks.papers.metamodels`."""
