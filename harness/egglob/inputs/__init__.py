"""Users' text and YAML files. Each reader gives clean values, or an InputError that says where."""
