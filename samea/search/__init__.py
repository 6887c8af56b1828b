"""The searches: generators that yield points and are sent the finished trials. They never call the function."""
