# says: No module named 'no_such_module'
import no_such_module

Boggle = no_such_module.Boggle
