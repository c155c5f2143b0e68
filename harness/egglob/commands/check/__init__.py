"""`egglob check`: does an entry follow the rules? It plays its game's conformance suite."""
