// Every keyword of pw.x 7.5. To implement one, change `unsupported` to `physics`, or drop the '!'
// from a choice, and read it from Settings.
#include "io/pw/keywords.hpp"
#include "io/pw/limits.hpp"

namespace swell::pw {
namespace {

using enum Type;

template <Role role>
constexpr Keyword entry(std::string_view names, Type type, std::string_view default_value,
                        std::string_view description) {
  return {names, type, role, default_value, description};
}

constexpr auto physics = entry<Role::physics>;
constexpr auto unsupported = entry<Role::unsupported>;
constexpr auto honoured = entry<Role::honoured>;
constexpr auto ignored = entry<Role::ignored>;
constexpr auto superseded = entry<Role::superseded>;

/// pw.x shares its namelists with cp.x, and so accepts that program's keywords too.
constexpr Keyword of_cp(std::string_view names, Type type) {
  return ignored(names, type, "", "Used by cp.x alone");
}

constexpr int species = limits::species;
constexpr std::string_view moving_ions = "calculation=relax|md|vc-relax|vc-md";
constexpr std::string_view moving_cell = "calculation=vc-relax|vc-md";
constexpr std::string_view relaxation = "calculation=relax|vc-relax";
constexpr std::string_view dynamics = "calculation=md|vc-md";
constexpr std::string_view hybrid = "input_dft=pbe0|hse|b3lyp|gaupbe|hf";

// clang-format off
constexpr Keyword control_keywords[] = {
  physics("calculation", text, "scf", "The task").one_of("scf nscf bands relax md vc-relax !vc-md"),
  honoured("title", text, "", "Kept with the results"),
  honoured("verbosity", text, "low", "How much is printed").one_of("low|default|minimal high|medium|debug"),
  honoured("restart_mode", text, "from_scratch", "Whether to continue a stopped run").one_of("from_scratch restart"),
  honoured("nstep", integer, "", "Most ionic steps, by default 50; 0 checks the input and stops").at_least(0),
  honoured("tstress", logical, ".false.", "Compute the stress"),
  honoured("tprnfor", logical, ".false.", "Compute the forces"),
  honoured("outdir", text, "", "Folder for results; by default `$ESPRESSO_TMPDIR`, or else `./`"),
  honoured("prefix", text, "pwscf", "Stem of the result's file name"),
  honoured("pseudo_dir", text, "", "Folder of pseudopotentials; by default `$ESPRESSO_PSEUDO`, or else `$HOME/espresso/pseudo`"),
  honoured("max_seconds", real, "", "Stop after this much wall time").at_least(0),
  honoured("disk_io", text, "low", "`none` leaves out orbitals and periodic checkpoints").one_of("low|default|medium|high none|nowf|minimal"),
  physics("point_label_type", text, "SC", "Convention for letters in k-point paths; only `SC` is known"),
  honoured("etot_conv_thr", real, "1e-4", "Energy change that ends a relaxation, Ry").only_with(relaxation).at_least(1e-30),
  honoured("forc_conv_thr", real, "1e-3", "Force that ends a relaxation, Ry/bohr").only_with(relaxation).at_least(1e-30),
  physics("dt", real, "20", "Time step, Rydberg atomic units").only_with(dynamics).within(1e-6, 1e4),
  physics("tefield", logical, ".false.", "Sawtooth electric field; see [slabs and molecules](long-range.md)"),
  physics("dipfield", logical, ".false.", "Dipole correction").only_with("tefield"),
  unsupported("gate", logical, ".false.", "Charged plate that compensates a charged slab"),
  unsupported("lelfield", logical, ".false.", "Homogeneous field through the Berry phase"),
  unsupported("nberrycyc", integer, "1", "Inner iterations in a homogeneous field").only_with("lelfield"),
  unsupported("lberry", logical, ".false.", "Berry-phase polarization"),
  unsupported("gdir", integer, "0", "Direction of the Berry-phase strings").only_with("lberry"),
  unsupported("nppstr", integer, "0", "k-points per string").only_with("lberry"),
  unsupported("lorbm", logical, ".false.", "Orbital magnetization"),
  unsupported("lfcp", logical, ".false.", "Constant electrode potential"),
  unsupported("trism", logical, ".false.", "3D-RISM solvent"),
  unsupported("twochem", logical, ".false.", "Separate chemical potentials for electrons and holes"),
  unsupported("tqmmm", logical, ".false.", "Coupling to molecular mechanics"),
  unsupported("lecrpa", logical, ".false.", "Prepare an RPA correlation energy"),
  unsupported("use_wannier", logical, ".false.", "Projection onto Wannier functions"),
  unsupported("symmetry_with_labels", logical, ".false.", "Find the symmetry by element rather than by species"),
  unsupported("use_spinflip", logical, ".false.", "Allow symmetries that exchange the spins"),
  unsupported("input_xml_schema_file", text, "", "Take the input from an XML file"),
  ignored("iprint", integer, "100000", "Steps between trajectory records"),
  ignored("wfcdir", text, "", "Folder for each process's scratch files"),
  ignored("memory", text, "default", "Trades memory for speed"),
  ignored("wf_collect lkpoint_dir", logical, "", "Obsolete"),
  ignored("vdw_table_name", text, "", "Obsolete"),
  of_cp("isave ndr ndw", integer),
  of_cp("ekin_conv_thr refg", real),
  of_cp("tefield2 saverho tabps", logical),
};

constexpr Keyword system_keywords[] = {
  physics("ibrav", integer, "", "Bravais lattice; 0 takes CELL_PARAMETERS").one_of("0 1 2 3 -3 4 5 -5 6 7 8 9 -9 91 10 11 12 -12 13 -13 14"),
  physics("celldm", real, "0", "a in bohr, b/a, c/a and three cosines").array(6),
  physics("A B C", real, "0", "Lattice constants, Å; instead of celldm").at_least(0),
  physics("cosAB cosAC cosBC", real, "0", "Cosines of the angles between axes; with A").within(-1, 1),
  physics("nat", integer, "", "Number of atoms").within(1, limits::atoms),
  physics("ntyp", integer, "", "Number of species").within(1, species),
  physics("nbnd", integer, "0", "Bands per k-point and spin; 0 takes the occupied ones, and more with smearing").within(0, limits::bands),
  physics("tot_charge", real, "0", "Charge of the cell, in a neutralising background; +1 removes an electron"),
  physics("nspin", integer, "1", "2 for collinear spin; 4 is the same as `noncolin`").one_of("1 2 4"),
  physics("tot_magnetization", real, "-10000", "Holds N↑ − N↓ fixed; the default leaves it free"),
  physics("starting_magnetization", real, "", "Per species: m/ρ, or moments in μB if any is 1 or more in size").array(species),
  physics("ecutwfc", real, "0", "Cutoff of the orbitals, Ry; 0 takes the largest that the pseudopotentials suggest").within(0, limits::wave_cutoff),
  physics("ecutrho", real, "0", "Cutoff of the density, Ry; 0 takes 4·ecutwfc").within(0, limits::density_cutoff),
  physics("nr1 nr2 nr3", integer, "0", "The density's FFT grid, if all three are given").within(0, limits::grid_side),
  physics("nr1s nr2s nr3s", integer, "0", "The smooth FFT grid, if all three are given and ecutrho is above 4·ecutwfc").within(0, limits::grid_side),
  physics("nosym", logical, ".false.", "Use no symmetry but k → −k"),
  physics("nosym_evc", logical, ".false.", "Use no symmetry, and complete the k-points' stars"),
  physics("noinv", logical, ".false.", "Do not merge k with −k"),
  physics("force_symmorphic", logical, ".false.", "Drop symmetries with fractional translations"),
  physics("use_all_frac", logical, ".false.", "Do not fit the FFT grid to fractional translations"),
  physics("occupations", text, "fixed", "How bands are filled").one_of("fixed smearing tetrahedra tetrahedra_lin|tetrahedra-lin tetrahedra_opt|tetrahedra-opt !from_input"),
  physics("smearing", text, "gaussian", "Shape of the smearing").only_with("occupations=smearing").one_of("gaussian|gauss methfessel-paxton|m-p|mp marzari-vanderbilt|cold|m-v|mv fermi-dirac|f-d|fd"),
  physics("degauss", real, "0", "Width of the smearing, Ry").only_with("occupations=smearing").within(0, 100),
  physics("input_dft", text, "none", "Functional that replaces the pseudopotentials' own"),
  unsupported("one_atom_occupations", logical, ".false.", "Order the occupations by atomic orbital"),
  unsupported("degauss_cond nelec_cond", real, "0", "Smearing width and electrons of the conduction bands").only_with("twochem"),
  unsupported("nbnd_cond", integer, "0", "Number of conduction bands").only_with("twochem"),
  unsupported("qcutz", real, "0", "Height of the step added to the kinetic energy, Ry"),
  unsupported("ecfixed", real, "0", "Position of that step, Ry").only_with("qcutz"),
  unsupported("q2sigma", real, "0.01", "Width of that step, Ry").only_with("qcutz"),
  unsupported("ref_alat", real, "0", "Lattice parameter of a reference cell").only_with(moving_cell),
  unsupported("space_group", integer, "0", "Space group that generates the atoms"),
  unsupported("uniqueb", logical, ".false.", "b is the monoclinic axis").only_with("space_group"),
  unsupported("origin_choice", integer, "1", "Origin of the space group").only_with("space_group"),
  unsupported("rhombohedral", logical, ".true.", "Rhombohedral rather than hexagonal axes").only_with("space_group"),

  physics("noncolin", logical, ".false.", "Noncollinear spin"),
  physics("lspinorb", logical, ".false.", "Spin-orbit coupling"),
  physics("angle1 angle2", real, "0", "Polar angle and azimuth of each species' starting noncollinear moment, degrees").array(species),
  physics("no_t_rev", logical, ".false.", "Drop symmetries that need time reversal").only_with("noncolin"),
  ignored("starting_spin_angle", logical, ".false.", "Start from spin-angle functions"),
  unsupported("lforcet", logical, ".false.", "Magnetic anisotropy by the force theorem"),
  unsupported("constrained_magnetization", text, "none", "Kind of constraint on the moments"),
  unsupported("lambda", real, "1", "Strength of the constraint").only_with("constrained_magnetization"),
  unsupported("fixed_magnetization", real, "0", "Target of the constraint").array(3).only_with("constrained_magnetization"),
  unsupported("B_field", real, "0", "External magnetic field").array(3),

  superseded("lda_plus_u", logical, ".false.", "DFT+U before pw.x 7.1; the refusal gives the equivalent HUBBARD card"),
  superseded("lda_plus_u_kind", integer, "-1", "Formulation of DFT+U").only_with("lda_plus_u"),
  superseded("U_projection_type Hubbard_parameters", text, "", "Hubbard projectors and source of the parameters").only_with("lda_plus_u"),
  superseded("Hubbard_U", real, "0", "U before pw.x 7.1, eV").array(species),
  unsupported("Hubbard_J0 Hubbard_U_back", real, "0", "Hubbard parameters, eV").array(species),
  unsupported("Hubbard_J", real, "0", "Hund's couplings, eV").array(species, 2),
  unsupported("Hubbard_V", real, "0", "Intersite interactions, eV").array(species, 3),
  unsupported("Hubbard_alpha Hubbard_alpha_back Hubbard_beta", real, "0", "Perturbations for linear response, eV").array(species),
  physics("Hubbard_occ", real, "-1", "Starting electrons in the Hubbard shell of (species, 1); by default the pseudopotential's").array(species, 2),
  physics("starting_ns_eigenvalue", real, "-1", "Starting eigenvalue (m, spin, species) of the Hubbard occupations").array(species, 3).within(-1, 2),
  unsupported("hub_pot_fix orbital_resolved", logical, ".false.", "Frozen Hubbard potential; U per orbital"),
  unsupported("reserv reserv_back", logical, ".false.", "Treat a Hubbard manifold as a reservoir").array(species),
  unsupported("dmft", logical, ".false.", "Take occupations from dynamical mean-field theory"),
  unsupported("dmft_prefix", text, "", "Stem of its files").only_with("dmft"),

  unsupported("exx_fraction screening_parameter", real, "-1", "Share and screening of exact exchange").only_with(hybrid),
  unsupported("ecutfock", real, "-1", "Cutoff of exact exchange, Ry").only_with(hybrid),
  unsupported("nqx1 nqx2 nqx3", integer, "0", "q mesh of exact exchange").only_with(hybrid),
  unsupported("exxdiv_treatment", text, "gygi-baldereschi", "Treatment of the divergence at q = 0").only_with(hybrid),
  unsupported("x_gamma_extrapolation", logical, ".true.", "Extrapolate the q = 0 term").only_with(hybrid),
  unsupported("ecutvcut yukawa", real, "0", "Truncation and screening of the Coulomb kernel").only_with(hybrid),
  unsupported("localization_thr", real, "0", "Overlap below which localized pairs are dropped").only_with(hybrid),
  unsupported("scdm", logical, ".false.", "Localize orbitals by selected columns").only_with(hybrid),
  unsupported("scdmden scdmgrd", real, "1", "Thresholds of that selection").only_with("scdm"),
  unsupported("nscdm", integer, "1", "Steps between selections").only_with("scdm"),
  unsupported("n_proj", integer, "0", "Projectors of the compressed exchange operator").only_with(hybrid),
  unsupported("pol_type sic", text, "none", "Kind of polaron and of self-interaction correction"),
  unsupported("sic_gamma sic_epsilon sic_alpha", real, "0", "Strengths of the self-interaction correction"),
  unsupported("sic_energy force_pairing", logical, ".false.", "Its energy; paired spin orbitals"),
  unsupported("sci_vb sci_cb", real, "0", "Scissor shifts of valence and conduction bands, eV"),

  physics("vdw_corr", text, "none", "[Dispersion correction](long-range.md)").one_of("none grimme-d2|dft-d grimme-d3|dft-d3 !ts|ts-vdw|tkatchenko-scheffler !mbd|mbd_vdw|many-body-dispersion !xdm"),
  physics("london", logical, ".false.", "Older switch for DFT-D2"),
  unsupported("xdm ts_vdw mbd_vdw", logical, ".false.", "Older switches for other dispersion corrections"),
  physics("london_s6", real, "0.75", "Scale of DFT-D2, whatever the functional").within(0, 100),
  physics("london_rcut", real, "200", "Range of DFT-D2, bohr").within(0, 1000),
  physics("london_c6 london_rvdw", real, "-1", "If positive, a species' own C₆ in Ry·bohr⁶ and radius in bohr for DFT-D2").array(species).within(-1e6, 1e6),
  physics("dftd3_version", integer, "3", "Damping of DFT-D3: 3 zero, 4 Becke-Johnson, 5 and 6 their modified forms").only_with("vdw_corr=grimme-d3").one_of("!2 3 4 5 6"),
  physics("dftd3_threebody", logical, ".true.", "Three-body term of DFT-D3").only_with("vdw_corr=grimme-d3"),
  unsupported("ts_vdw_econv_thr", real, "1e-6", "Accuracy of the Tkatchenko-Scheffler sum").only_with("vdw_corr=ts"),
  unsupported("ts_vdw_isolated", logical, ".false.", "Leave periodic images out of it").only_with("vdw_corr=ts"),
  unsupported("xdm_a1 xdm_a2", real, "0", "Damping of XDM").only_with("vdw_corr=xdm"),

  physics("assume_isolated", text, "none", "[Correction for periodic images](long-range.md)").one_of("none makov-payne|m-p|mp martyna-tuckerman|m-t|mt 2d !esm"),
  unsupported("esm_bc", text, "pbc", "Boundary condition of the screening medium").only_with("assume_isolated=esm"),
  unsupported("esm_w esm_efield esm_a", real, "0", "Its offset, field and smoothness").only_with("assume_isolated=esm"),
  unsupported("esm_zb", real, "-2", "Position of its smooth boundary").only_with("assume_isolated=esm"),
  unsupported("esm_nfit", integer, "4", "Grid points fitted at the cell's edge").only_with("assume_isolated=esm"),
  unsupported("lgcscf", logical, ".false.", "Grand-canonical SCF"),
  unsupported("gcscf_mu gcscf_conv_thr gcscf_beta gcscf_gk gcscf_gh", real, "", "Its Fermi level, threshold and mixing").only_with("lgcscf"),
  unsupported("gcscf_ignore_mun", logical, ".false.", "Leave −μN out of the energy").only_with("lgcscf"),
  physics("edir", integer, "1", "Reciprocal lattice vector along which the sawtooth field points").only_with("tefield").within(1, 3),
  physics("emaxpos", real, "0.5", "Lattice coordinate of its maximum").only_with("tefield").within(-100, 100),
  physics("eopreg", real, "0.1", "Width of its falling part").only_with("tefield").within(0, 1),
  physics("eamp", real, "0", "Its strength, Hartree atomic units").only_with("tefield").within(-100, 100),
  unsupported("zgate", real, "0.5", "Position of the charged plate").only_with("gate"),
  unsupported("relaxz block", logical, ".false.", "Let the slab move along z; add a barrier").only_with("gate"),
  unsupported("block_1 block_2 block_height", real, "", "Start, end and height of the barrier").only_with("gate"),
  unsupported("nextffield", integer, "0", "Number of external force fields on the ions"),

  ignored("starting_charge", real, "0", "Charge of each species in the first guess").array(species),
  ignored("report", integer, "-1", "Steps between reports of atomic moments"),
  ignored("ace", logical, ".true.", "Compress the exchange operator"),
  ignored("la2F", logical, ".false.", "Write eigenvalues for ph.x"),
  ignored("esm_debug", logical, ".false.", "Print the screening medium's potentials"),
  ignored("esm_debug_gpmax", integer, "0", "How many of them"),
  of_cp("nr1b nr2b nr3b", integer),
  of_cp("step_pen", logical),
  of_cp("sigma_pen alpha_pen", real).array(species),
  of_cp("A_pen", real).array(species, 2),
};

constexpr Keyword electrons_keywords[] = {
  honoured("conv_thr", real, "1e-6", "Estimated error of the total energy that ends the SCF, Ry").at_least(1e-30),
  honoured("electron_maxstep", integer, "100", "Most SCF steps").at_least(1),
  honoured("scf_must_converge", logical, ".true.", "Treat an unconverged SCF as a failure"),
  honoured("diago_full_acc", logical, ".false.", "Converge empty bands as tightly as occupied ones"),
  honoured("startingpot", text, "atomic", "Source of the first density").one_of("atomic file"),
  honoured("startingwfc", text, "atomic+random", "Source of the first orbitals").one_of("atomic+random|atomic|random file"),
  unsupported("tqr real_space", logical, ".false.", "Augmentation charges and projectors in real space"),
  unsupported("tq_smoothing tbeta_smoothing", logical, ".false.", "Filter augmentation charges and projectors"),
  unsupported("efield", real, "0", "Strength of the homogeneous field").only_with("lelfield"),
  unsupported("efield_cart", real, "0", "The field as a vector").array(3).only_with("lelfield"),
  unsupported("efield_phase", text, "none", "Read or write the Berry phases").only_with("lelfield"),
  unsupported("exx_maxstep", integer, "100", "Most outer steps with exact exchange").only_with(hybrid),
  ignored("mixing_mode", text, "plain", "pw.x's preconditioner of the density"),
  ignored("mixing_beta", real, "0.7", "pw.x's mixing factor"),
  ignored("mixing_ndim", integer, "8", "Length of pw.x's mixing history"),
  ignored("mixing_fixed_ns", integer, "0", "Steps with frozen Hubbard occupations"),
  ignored("diagonalization", text, "david", "pw.x's eigensolver"),
  ignored("diago_thr_init", real, "0", "Its first tolerance"),
  ignored("diago_david_ndim diago_rmm_ndim diago_gs_nblock", integer, "", "Its subspace and block sizes"),
  ignored("diago_cg_maxiter diago_ppcg_maxiter", integer, "20", "Its most iterations"),
  ignored("diago_rmm_conv", logical, ".false.", "Iterate RMM-DIIS to convergence"),
  ignored("adaptive_thr", logical, ".false.", "Loosen the inner SCF of exact exchange"),
  ignored("conv_thr_init conv_thr_multi", real, "", "Its first threshold and factor"),
  of_cp("orthogonalization electron_dynamics electron_velocities electron_temperature "
        "rotation_dynamics occupation_dynamics", text),
  of_cp("ortho_max diis_size diis_nreset diis_maxstep diis_nchmix n_inner maxiter epol epol2 "
        "niter_cg_restart niter_cold_restart", integer),
  of_cp("emass emass_cutoff ortho_eps electron_damping ekincw fnosee ampre grease diis_hcut "
        "diis_wthr diis_delt diis_fthr diis_temp diis_achmix diis_g0chmix diis_g1chmix diis_ethr "
        "fermi_energy rotmass occmass rotation_damping occupation_damping etresh passop efield2 "
        "lambda_cold emass_emin emass_cutoff_emin electron_damping_emin dt_emin", real),
  of_cp("diis_rot diis_chguess tcg occupation_constraints tcpbo pre_state", logical),
  of_cp("diis_nrot", integer).array(3),
  of_cp("diis_rothr", real).array(3),
};

constexpr Keyword ions_keywords[] = {
  physics("ion_dynamics", text, "", "The integrator, `verlet`; every relaxation uses swell's quasi-Newton method").only_with(moving_ions).one_of("bfgs damp fire verlet !velocity-verlet !langevin !langevin-smc !beeman"),
  unsupported("ion_positions", text, "default", "Whether a restart takes the input's positions").only_with("restart_mode"),
  physics("ion_velocities", text, "default", "`from_input` takes the first velocities from ATOMIC_VELOCITIES").only_with(dynamics).one_of("default from_input"),
  physics("ion_temperature", text, "not_controlled", "Thermostat; `initial` only draws the first velocities").only_with(dynamics).one_of("not_controlled|not-controlled initial berendsen svr !rescaling !rescale-v !rescale-t !reduce-t !andersen !nose"),
  physics("tempw", real, "300", "Its temperature, K").only_with(dynamics).within(0, 1e8),
  unsupported("tolp", real, "100", "Drift that triggers rescaling, K").only_with("ion_temperature=rescaling"),
  unsupported("delta_t", real, "1", "Change of temperature per rescaling").only_with("ion_temperature=rescale-t|reduce-t"),
  physics("nraise", integer, "1", "Its relaxation time, in steps").only_with("ion_temperature=berendsen|svr").at_least(1),
  unsupported("fnosep fnhscl", real, "", "Frequencies and scales of Nosé-Hoover chains").array(species).only_with(dynamics),
  unsupported("nhpcl nhptyp ndega", integer, "0", "Their length, kind and degrees of freedom").only_with(dynamics),
  unsupported("nhgrp", integer, "0", "Thermostat group of each species").array(species).only_with(dynamics),
  unsupported("refold_pos", logical, ".false.", "Fold the ions back into the cell").only_with(dynamics),
  unsupported("remove_rigid_rot", logical, ".false.", "Remove the total torque").only_with(moving_ions),
  ignored("pot_extrapolation wfc_extrapolation", text, "", "First guess after an ionic step"),
  honoured("upscale", real, "100", "Most tightening of conv_thr in a relaxation").only_with(relaxation).at_least(1),
  ignored("bfgs_ndim", integer, "1", "Length of the BFGS history"),
  ignored("tgdiis_step", logical, ".true.", "Use GDIIS steps"),
  ignored("trust_radius_max trust_radius_min trust_radius_ini w_1 w_2", real, "", "Step control of BFGS"),
  ignored("fire_nmin", integer, "5", "Steps before FIRE accelerates"),
  ignored("fire_f_inc fire_f_dec fire_alpha_init fire_falpha fire_dtmax", real, "", "Step control of FIRE"),
  of_cp("iesr ion_nstepe ion_maxstep", integer),
  of_cp("ion_damping greasp", real),
  of_cp("ion_radius amprp", real).array(species),
  of_cp("tranp", logical).array(species),
};

constexpr Keyword cell_keywords[] = {
  ignored("cell_dynamics", text, "", "pw.x's optimizer of the cell").only_with(moving_cell).one_of("bfgs damp-pr damp-w sd !none !pr !w"),
  physics("press", real, "0", "Target pressure, kbar").only_with(moving_cell).within(-1e7, 1e7),
  honoured("press_conv_thr", real, "0.5", "Error of the pressure that ends a relaxation, kbar").only_with(moving_cell).at_least(1e-30),
  physics("cell_dofree", text, "all", "Which parts of the cell may move; see [relaxation](relaxation.md)").only_with(moving_cell),
  unsupported("wmass", real, "0", "Fictitious mass of the cell").only_with("calculation=vc-md"),
  unsupported("treinit_gvecs", logical, ".false.", "Rebuild the basis at every step").only_with(moving_cell),
  unsupported("cell_parameters", text, "default", "Whether a restart takes the input's cell").only_with("restart_mode"),
  unsupported("cell_temperature", text, "not_controlled", "Thermostat of the cell").only_with(dynamics),
  unsupported("temph fnoseh", real, "", "Its temperature and frequency").only_with(dynamics),
  ignored("cell_factor", real, "0", "Margin of pw.x's interpolation tables"),
  of_cp("cell_velocities", text),
  of_cp("cell_nstepe", integer),
  of_cp("greash cell_damping", real),
};

constexpr Keyword fcp_keywords[] = {
  unsupported("fcp_mu fcp_conv_thr", real, "", "Target Fermi level and its tolerance, eV").only_with("lfcp"),
  unsupported("fcp_dynamics fcp_temperature", text, "", "Integrator and thermostat of the charge").only_with("lfcp"),
  unsupported("fcp_ndiis fcp_nraise", integer, "", "Length of the history; steps between rescalings").only_with("lfcp"),
  unsupported("fcp_rdiis fcp_mass fcp_velocity fcp_tempw fcp_tolp fcp_delta_t", real, "", "Dynamics of the charge").only_with("lfcp"),
  unsupported("freeze_all_atoms", logical, ".false.", "Move only the charge").only_with("lfcp"),
};

constexpr Keyword rism_keywords[] = {
  unsupported("nsolv", integer, "0", "Number of solvents").only_with("trism"),
  unsupported("closure starting1d starting3d", text, "", "Closure and first guesses").only_with("trism"),
  unsupported("tempv ecutsolv", real, "", "Temperature and cutoff of the solvent").only_with("trism"),
  unsupported("solute_lj", text, "uff", "Force field of each species").array(species).only_with("trism"),
  unsupported("solute_epsilon solute_sigma", real, "-1", "Its Lennard-Jones parameters").array(species).only_with("trism"),
  unsupported("rmax_lj rmax1d smear1d smear3d rism1d_bond_width rism1d_dielectric rism1d_molesize", real, "", "Ranges, widths and dielectric constant").only_with("trism"),
  unsupported("rism1d_conv_thr rism3d_conv_thr rism3d_conv_level mdiis1d_step mdiis3d_step", real, "", "Thresholds and steps of the solver").only_with("trism"),
  unsupported("rism1d_maxstep rism3d_maxstep mdiis1d_size mdiis3d_size rism1d_nproc rism1d_nproc_switch laue_nfit", integer, "", "Sizes of the solver").only_with("trism"),
  unsupported("rism3d_planar_average laue_both_hands laue_wall_lj6", logical, ".false.", "Switches for slabs").only_with("trism"),
  unsupported("laue_reference laue_wall", text, "", "Zero of the potential; kind of wall").only_with("trism"),
  unsupported("laue_expand_right laue_expand_left laue_starting_right laue_starting_left "
              "laue_buffer_right laue_buffer_right_solu laue_buffer_right_solv laue_buffer_left "
              "laue_buffer_left_solu laue_buffer_left_solv", real, "", "Extent of the solvent beside a slab").only_with("trism"),
  unsupported("laue_wall_z laue_wall_rho laue_wall_epsilon laue_wall_sigma", real, "", "The repulsive wall").only_with("trism"),
};
// clang-format on

constexpr KeywordTable tables[] = {
    {"control", control_keywords}, {"system", system_keywords}, {"electrons", electrons_keywords},
    {"ions", ions_keywords},       {"cell", cell_keywords},     {"fcp", fcp_keywords},
    {"rism", rism_keywords},
};

}  // namespace

std::span<const KeywordTable> keyword_tables() { return tables; }

}  // namespace swell::pw
