# In a file of their own: for names defined here, Jedi shows the docs without the keywords.
from shandy._interface import *
from shandy._interface import __all__ as __all__
from shandy._interface import __version__ as __version__
