"""Results are in Hartree atomic units. Each constant here is that unit in atomic units, so
`result.energy / electronvolt` is in eV. CODATA 2018, as in the program."""

rydberg = 0.5
electronvolt = rydberg / 13.605693122994
angstrom = 1 / 0.529177210903
gigapascal = rydberg / 14710.50785
femtosecond = 1 / 2.4188843265857e-2
