// The swell program: a command line around src/io.
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <sstream>

#include "io/output_files.hpp"
#include "io/report.hpp"
#include "io/result_file.hpp"
#include "io/run.hpp"
#include "io/upf_writer.hpp"
#include "pseudo/elements.hpp"
#include "pseudo/gth.hpp"

namespace swell {
namespace {

constexpr const char* footer = R"(Examples:
  swell si.in > si.out
  swell --device gpu --json si.json -in si.in
  mpirun -np 4 swell -nk 2 -in si.in
  swell check si.in
  swell inspect si.h5

pw.x's other flags for its parallel layout (-nd, -nt, -nb, -ni, -pd) are accepted and ignored.

Environment:
  ESPRESSO_PSEUDO, ESPRESSO_TMPDIR  the defaults of pseudo_dir and outdir
  OMP_NUM_THREADS                   how many cores to use; default: all, shared among the ranks
  CUDA_VISIBLE_DEVICES              which GPUs to use
  SWELL_MPI=0                       under mpirun or srun, each process runs on its own

Exit status:
  0 done, 1 bad input or a refused request, 2 not converged,
  3 stopped by max_seconds or a signal, 4 any other failure)";

struct CommandLine {
  RunOptions run;
  std::string result_file;
  std::string potential;
  std::string element;
};

/// The words in the order that CLI11 takes them: last first. pw.x writes its long flags with one
/// dash, and they get a second.
std::vector<std::string> arguments(const CLI::App& app, int argc, char** argv) {
  std::vector<std::string> words;
  for (int i = argc - 1; i > 0; --i) {
    const std::string word = argv[i];
    if (word.empty())
      throw CLI::ParseError{"an argument is empty, perhaps from an unset shell variable", 1};
    const bool lacks_dash = word.starts_with('-') && app.get_option_no_throw("-" + word) != nullptr;
    words.push_back(lacks_dash ? "-" + word : word);
  }
  return words;
}

void add_input_files(CLI::App& command, std::vector<std::string>& files) {
  const auto add = [&files](const std::vector<std::string>& more) {
    files.insert(files.end(), more.begin(), more.end());
  };
  command.add_option_function<std::vector<std::string>>("FILE", add, "pw.x inputs; default: stdin")
      ->type_name("");
  command
      .add_option_function<std::vector<std::string>>("-i,--in,--inp,--input", add,
                                                     "The same; one dash will do, as for pw.x")
      ->type_name("FILE");
}

void add_run_options(CLI::App& app, CommandLine& line) {
  const std::map<std::string, DeviceChoice> devices{
      {"auto", DeviceChoice::automatic}, {"cpu", DeviceChoice::cpu}, {"gpu", DeviceChoice::gpu}};
  const std::map<std::string, double> sizes{{"K", 0x1p10}, {"KB", 0x1p10}, {"KiB", 0x1p10},
                                            {"M", 0x1p20}, {"MB", 0x1p20}, {"MiB", 0x1p20},
                                            {"G", 0x1p30}, {"GB", 0x1p30}, {"GiB", 0x1p30},
                                            {"T", 0x1p40}, {"TB", 0x1p40}, {"TiB", 0x1p40}};
  RunOptions& run = line.run;
  const auto set_device = [&run, devices](const std::string& name) {
    run.device = devices.at(name);
  };
  const auto set_precision = [&run](const std::string& name) {
    run.overrides.precision = name == "mixed" ? Precision::mixed : Precision::full;
  };

  add_input_files(app, run.files);
  app.add_option_function<std::string>("--device", set_device, "auto: the GPU if there is one")
      ->check(CLI::IsMember(devices))
      ->option_text("auto|cpu|gpu");
  app.add_option_function<std::string>("--precision", set_precision,
                                       "The same answers; mixed is faster")
      ->check(CLI::IsMember({"mixed", "double"}))
      ->option_text("mixed|double");
  app.add_option("--outdir", run.overrides.outdir, "Overrides the input's outdir")
      ->type_name("DIR");
  app.add_option("--pseudo-dir", run.overrides.pseudo_dir, "Overrides the input's pseudo_dir")
      ->type_name("DIR");
  app.add_option("--json", run.json, "Also writes the results as JSON")->type_name("FILE");
  app.add_option("--max-memory", run.max_memory,
                 "For each rank, such as 20G; default: what is free")
      ->transform(CLI::AsNumberWithUnit(sizes))
      ->option_text("SIZE");
  app.add_flag("--restart", run.restart, "Continues from the checkpoint, if there is one");
  app.add_option("--checkpoint-interval", run.checkpoint_interval,
                 "Default: so that they take under 3% of the time")
      ->check(CLI::Range(0.0, 1e9))
      ->option_text("SECONDS");
  app.add_option("--nk,--npool,--npools", run.n_pools,
                 "Pools of ranks that share out k-points and spins; default: the fastest")
      ->check(CLI::NonNegativeNumber)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
      ->option_text("N");

  CLI::App* unlisted = app.add_option_group("");
  for (const char* names :
       {"--nd,--ndiag,--northo", "--nt,--ntg,--ntask_groups", "--nb,--nband,--nbgrp,--nband_group",
        "--ni,--nimage,--nimages", "--nyfft", "--pd"}) {
    unlisted->add_option(names)->type_name("VALUE")->multi_option_policy(
        CLI::MultiOptionPolicy::TakeLast);
  }
}

void add_subcommands(CLI::App& app, CommandLine& line) {
  app.require_subcommand(0, 1);
  CLI::App* check = app.add_subcommand("check", "Validates inputs; prints their sizes and memory");
  add_input_files(*check, line.run.files);
  check->add_option("--ranks", line.run.n_ranks, "Plans for so many ranks")
      ->check(CLI::Range(1, 1 << 14))
      ->option_text("N");
  // Only now, or CLI11 2.7 refuses options whose names the parent has too.
  check->fallthrough()->footer("It takes the options of a run too: see 'swell --help'.");
  app.add_subcommand("inspect", "Describes a result or checkpoint, and tests its checksums")
      ->add_option("RESULT", line.result_file, "An .h5 file")
      ->required();
  CLI::App* upf = app.add_subcommand("upf", "Prints a built-in pseudopotential as a UPF file");
  upf->add_option("NAME", line.potential, "gth-lda or gth-pbe, with -qN for N valence electrons")
      ->required();
  upf->add_option("ELEMENT", line.element, "Such as Si")->required();
  app.add_subcommand("keywords", "Prints the reference of input keywords");
}

std::string built_in_as_upf(const std::string& name, const std::string& element) {
  const std::optional<Pseudopotential> pseudo =
      built_in_pseudopotential(name, element_of_label(element).value_or(element));
  if (!pseudo) throw InputError{"'" + name + "' is not built in. Use gth-lda or gth-pbe."};
  std::ostringstream text;
  write_upf(text, *pseudo);
  return text.str();
}

ExitStatus execute(int argc, char** argv) {
  CLI::App app{"Plane-wave density-functional theory on GPUs and CPUs, from pw.x's inputs.",
               "swell"};
  CommandLine line;
  app.set_version_flag("--version", program_name());
  add_run_options(app, line);
  add_subcommands(app, line);
  app.footer(footer);
  try {
    app.parse(arguments(app, argc, argv));
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print(text.str());
    return ExitStatus::done;
  } catch (const CLI::ParseError& error) {
    join_ranks();  // So that one of them complains.
    throw InputError{std::string{error.what()} + ". See 'swell --help'."};
  }

  if (app.got_subcommand("inspect")) {
    print(inspect_result_file(line.result_file));
  } else if (app.got_subcommand("upf")) {
    print(built_in_as_upf(line.potential, line.element));
  } else if (app.got_subcommand("keywords")) {
    print(keyword_reference());
  } else {
    line.run.check_only = app.got_subcommand("check");
    return run_inputs(line.run);
  }
  return ExitStatus::done;
}

}  // namespace
}  // namespace swell

int main(int argc, char** argv) {
  using swell::ExitStatus;
  spdlog::set_default_logger(spdlog::stderr_logger_mt("swell"));
  spdlog::set_pattern("%n: %l: %v");
  std::signal(SIGXFSZ, SIG_IGN);  // A write beyond `ulimit -f` then fails like any other.
  ExitStatus status = swell::logging_errors("", [&] { return swell::execute(argc, argv); });
  if (std::ferror(stdout) != 0) {
    spdlog::error("cannot write to stdout.");
    status = ExitStatus::failed;
  }
  swell::leave_ranks(static_cast<int>(status));
}
