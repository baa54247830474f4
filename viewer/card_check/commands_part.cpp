// Runs every command through a real service, and compares each answer with the CPU's.

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <cstdlib>
#include <filesystem>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/host/identity.hpp"
#include "viewer/card_check/differences.hpp"
#include "viewer/card_check/parts.hpp"
#include "viewer/connection/private_service.hpp"

namespace teravox::card_check {
namespace {

/// In a line, CUBE stands for the synthetic survey. Later lines use what earlier ones made.
constexpr std::string_view command_lines = R"(info CUBE
stats CUBE --per-channel
histogram CUBE
histogram CUBE --bins 20000 --range=-0.002,0.002
median CUBE --mad --percentiles 1,99.9
median CUBE --method torben
render CUBE --size 200x200 --azimuth 30 --elevation 20 -o near-z.fits
render CUBE --size 60x60 --azimuth 110 --elevation 25 -o near-x.fits
render CUBE --size 200x200 --mode tf --azimuth 70 --elevation 10 -o near-x.png
render CUBE --size 50x50 --mode tf --azimuth 10 --elevation 65 --compositor binary-swap -o near-y.png
render CUBE --size 100x100 --mode tf --scale 3 --azimuth 200 -o zoomed.png
render CUBE --size 100x100 --sigma-clip 3 --azimuth 20 -o clipped.fits
render CUBE --size 100x100 --preview 3 --azimuth 80 -o preview.fits
spectrum CUBE --at 30,20
spectrum CUBE --circle 40,40,25
spectrum CUBE --from 1,1,1 --to 70,60,50
noise CUBE --cell 20,20,20 -o noise.fits
moment CUBE --order 0 -o moment-0.fits
moment CUBE --order 1 --sigma-clip 4 -o moment-1.fits
slice CUBE --axis y --index 33 -o slice.fits
pv CUBE --from 5,5 --to 70,60 -o pv.fits
smooth CUBE --fwhm-xy 3 --width-z 5 --as soft
convert @soft --to K -o kelvin.fits
export @soft -o soft.fits
calc hypot(a,b)*(x>9) a=@soft b=@soft -o calc.fits
calc 99*a+50*exp(-(z-20-x/4)**2/(9+y/9)) a=@soft --as lines
fit @lines --sigma 0.1 -o fit.fits
contsub CUBE --order 2 --exclude 20:30 -o line.fits
smooth CUBE --to-beam 40arcsec,30arcsec,20deg -o beam.fits
regrid CUBE --bin 3,2,4 --as binned
regrid @binned --like @soft -o fine.fits
regrid CUBE --like @binned -o coarse.fits
moment CUBE --errors --region circle(40,40,20) -o errors.fits
spectrum CUBE --circle 40,40,9 --errors
query CUBE --min 0.008 --limit 50
isosurface @soft --level 0.004 -o surface.ply
isosurface @soft --level 0.004 --estimate
find CUBE -o sources.csv --as labels
stats CUBE --mask @labels
calc (30-y)/20+a a=@soft --as vx
calc (x-40)/20+a a=@soft --as vy
trace @vx @vy @soft --seeds SOURCES --duration 50 -o lines.csv
find CUBE --auto -o found.csv
find CUBE --mask @labels -o measured.csv
mask CUBE --sigma 0.002 -o mask.fits
xmatch SOURCES SOURCES --radius 5arcmin -o pairs.csv
make-noise --shape 50,40,30 --as noise
median @noise
close @soft
calibrate -o machine.json
plan CUBE --machine machine.json --counts 2
status
metrics
shutdown)";

/// These answers are about the machine, so they need only succeed.
bool describes_the_machine(std::string_view command) {
  return is_among(command, {"calibrate", "metrics", "plan", "status"});
}

ChildOutcome run_command(const std::vector<std::string>& words, const std::string& folder) {
  std::vector<std::string> all{program_beside("teravox")};
  all.insert(all.end(), words.begin(), words.end());
  all.emplace_back("--json");
  return run_child(all, {.folder = folder});
}

/// The commands' answers from one service. Their files are in its folder.
struct Run {
  std::string folder;
  std::vector<ChildOutcome> outcomes;
};

std::vector<std::string> words_of(std::string_view line, const Target& target) {
  std::vector<std::string> words;
  for (const std::string_view word : split(line, ' ')) {
    words.emplace_back(word);
    if (word == "CUBE") words.back() = target.folder + "/cube.fits";
    if (word == "SOURCES") words.back() = target.folder + "/reference-1/sources.csv";
  }
  return words;
}

/// Calibrating takes as long as all the rest, so the reference leaves it out.
Run run_all(const Target& target, const std::string& role, int clients) {
  const bool is_reference = role == "reference";
  Run run{fmt::format("{}/{}-{}", target.folder, role, clients), {}};
  std::filesystem::create_directory(run.folder);
  const std::string backend = is_reference ? "cpu" : target.backend;
  announce(fmt::format("starting {} {} client{}", clients, backend, clients == 1 ? "" : "s"));
  // The limit keeps the cube that `calibrate` makes small.
  const PrivateService service(
      {"--backend=" + backend, fmt::format("--clients={}", clients), "--memory-limit=20MB"});
  // On a command line, other users of the machine could read the token.
  ::setenv("TERAVOX_SERVER", service.url().text().c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  for (const std::string_view line : split(command_lines, '\n')) {
    const std::vector<std::string> words = words_of(line, target);
    if (is_reference && describes_the_machine(words.front())) {
      run.outcomes.emplace_back();
      continue;
    }
    announce(fmt::format("{} on {} {}", words.front(), clients, backend));
    run.outcomes.push_back(run_command(words, run.folder));
  }
  return run;
}

std::string trouble_with(const ChildOutcome& outcome) {
  return fmt::format("{}: {}", outcome.trouble, fmt::join(outcome.last_lines, " "));
}

std::string difference_for(const std::vector<std::string>& words, std::size_t index,
                           const Target& target, const Run& tested, const Run& reference) {
  const ChildOutcome& got = tested.outcomes[index];
  const ChildOutcome& wanted = reference.outcomes[index];
  if (!got.trouble.empty()) return "it " + trouble_with(got);
  if (!wanted.trouble.empty()) return "on the CPU it " + trouble_with(wanted);
  const JsonTree answer = JsonTree::parse(got.output);
  if (answer.value("backend", target.backend) != target.backend) return "the CPU answered";
  if (describes_the_machine(words.front())) return "";
  std::string difference = difference_in_reports(answer, JsonTree::parse(wanted.output));
  const auto option = std::ranges::find(words, "-o");
  if (!difference.empty() || option == words.end()) return difference;
  difference =
      difference_in_files(tested.folder + '/' + option[1], reference.folder + '/' + option[1]);
  return difference.empty() ? "" : "in its file, " + difference;
}

}  // namespace

JsonTree commands_part(const Target& target) {
  const ChildOutcome made =
      run_command({"make-cube", "--shape", "96,80,64", "-o", "cube.fits"}, target.folder);
  if (!made.trouble.empty()) throw Error("make-cube " + trouble_with(made));
  const auto lines = split(command_lines, '\n');
  JsonTree failures = JsonTree::array();
  const std::vector<int> client_counts{1, 3};
  for (const int clients : client_counts) {
    const Run reference = run_all(target, "reference", clients);
    const Run tested = run_all(target, "tested", clients);
    for (std::size_t index = 0; index < lines.size(); ++index) {
      const std::string difference =
          difference_for(words_of(lines[index], target), index, target, tested, reference);
      if (!difference.empty())
        failures.push_back(
            as_utf8(fmt::format("{}, on {}: {}", lines[index], clients, difference)));
    }
  }
  return {{"passed", failures.empty()},
          {"clients", client_counts},
          {"commands", lines},
          {"failures", failures}};
}

}  // namespace teravox::card_check
