"""ICE, ALE and LIME: numbers in, frozen results out."""
