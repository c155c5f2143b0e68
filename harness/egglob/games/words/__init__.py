"""What the word games share: dictionaries, their readers, and the call that passes one."""
