"""§4: the toy network's runs, set against the theory."""
