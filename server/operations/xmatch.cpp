// Cross-matches two catalogues, in bounded memory.
#include <fmt/format.h>
#include <algorithm>
#include <mutex>
#include <thread>

#include "common/base/text.hpp"
#include "common/host/memory.hpp"
#include "common/protocol/operations/xmatch.pb.h"
#include "common/protocol/tables.hpp"
#include "server/matching/pair_table.hpp"
#include "server/matching/segments.hpp"
#include "server/matching/uploaded_files.hpp"
#include "server/operation.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

using wire::CatalogueRef;

std::string uploaded_name(const std::string& suffix) {
  return "the uploaded table " + upper_case(suffix.substr(1));
}

/// Returns 0 for a catalogue that is not uploaded.
Index bytes_to_upload(const CatalogueRef& given, const std::string& suffix) {
  constexpr Index most_bytes = Index{64} << 30;
  const Index bytes = given.uploaded_bytes();
  if (given.content_case() == CatalogueRef::kUploadedBytes && (bytes < 1 || bytes > most_bytes))
    throw Error(
        fmt::format("{} has {} bytes, and may have from 1 byte to 64 GiB; give the service a "
                    "larger one as a file",
                    uploaded_name(suffix), bytes));
  return bytes;
}

/// `uploaded` is open if the caller has sent the catalogue as a file.
Catalogue open_catalogue(Job& job, const CatalogueRef& given, const Descriptor& uploaded,
                         const std::string& suffix, bool wants_velocity) {
  const auto require = [](const std::string& word, std::initializer_list<std::string_view> known) {
    if (!word.empty() && !is_among(word, known))
      throw Error("this service does not know the frame, unit or convention '" + word + "'");
  };
  if (!SkyFrame::parse(given.frame())) require(given.frame(), {});
  require(given.longitude_unit(), {"deg", "hours"});
  require(given.convention(), {"VRAD", "VOPT", "ZOPT"});
  const CatalogueChoice choice{
      given.longitude(), given.latitude(),      given.frame(),      given.longitude_unit(),
      given.velocity(),  given.velocity_unit(), given.convention(), suffix};
  Catalogue catalogue = [&]() -> Catalogue {
    if (uploaded.is_open()) return {uploaded.path(), uploaded_name(suffix), choice};
    if (given.has_table()) return {open_table(table_in(given.table())), "table" + suffix, choice};
    return {job.service().roots.resolve(given.path()), given.path(), choice};
  }();
  if (wants_velocity) catalogue.find_velocity();
  return catalogue;
}

std::vector<int> usual_columns(const Catalogue& catalogue, bool with_ids) {
  std::vector<int> columns;
  const auto [longitude, latitude] = catalogue.position_columns();
  for (const std::optional<int> column :
       {catalogue.name_column(), std::optional(longitude), std::optional(latitude),
        catalogue.frame_column(), catalogue.velocity_column()}) {
    if (column) columns.push_back(*column);
  }
  if (!with_ids) return columns;
  // Either of the two may have been taken as the name, or neither.
  const std::vector<Field>& fields = catalogue.table().fields;
  for (const char* name : {"name", "id"}) {
    const std::optional<int> column = column_named(fields, name);
    if (!column || fields[*column].kind == Field::Kind::array) continue;
    std::erase(columns, *column);
    columns.insert(columns.begin(), *column);
  }
  return columns;
}

std::vector<int> carried_columns(Job& job, const Catalogue& catalogue, const CatalogueRef& given,
                                 bool with_ids) {
  std::vector<int> columns;
  const std::vector<Field>& fields = catalogue.table().fields;
  if (given.carried() == CatalogueRef::LISTED) {
    for (const std::string& name : given.columns()) columns.push_back(catalogue.column(name));
  } else if (given.carried() == CatalogueRef::ALL) {
    for (int column = 0; column < std::ssize(fields); ++column) {
      if (fields[column].kind != Field::Kind::array) columns.push_back(column);
    }
    if (columns.size() < fields.size())
      job.warn(fmt::format("{}: {} columns hold arrays, and are left out", catalogue.name(),
                           fields.size() - columns.size()));
  } else {
    columns = usual_columns(catalogue, with_ids);
  }
  if (columns.size() > 490)
    throw Error(fmt::format("{}: at most 490 columns can be carried; list those that you need",
                            catalogue.name()));
  return columns;
}

/// Both at once. A fault in one ends the other.
void read_both(Job& job, BandedCatalogue& a, BandedCatalogue& b, const std::string& convention) {
  job.begin("reading");
  std::stop_source stop;
  const std::stop_callback on_cancel(job.caller().cancelled, [&] { stop.request_stop(); });
  std::mutex mutex;
  std::optional<Error> failure;
  const auto read = [&](BandedCatalogue& catalogue) {
    try {
      catalogue.read(convention, stop.get_token());
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!failure) failure = current_error();
      stop.request_stop();
    }
  };
  {
    const std::jthread second([&] { read(b); });
    read(a);
  }
  if (failure) throw Error(*failure);
}

wire::CrossMatchReply::Side describe(Job& job, const Catalogue& catalogue,
                                     const BandedCatalogue& banded) {
  const TableReader& table = catalogue.table();
  for (const std::string& warning : table.warnings) job.warn(warning);
  for (const std::string& warning : catalogue.warnings()) job.warn(warning);
  wire::CrossMatchReply::Side side;
  side.set_rows(banded.rows);
  side.set_skipped(banded.skipped);
  side.set_format(table.format);
  side.set_longitude(table.fields[catalogue.position_columns()[0]].name);
  side.set_latitude(table.fields[catalogue.position_columns()[1]].name);
  side.set_frame(catalogue.frame_text());
  if (const auto velocity = catalogue.velocity_column())
    side.set_velocity(table.fields[*velocity].name);
  side.set_convention(catalogue.convention());
  return side;
}

MatchRule rule_of(const wire::CrossMatchRequest& request) {
  if (!(request.radius_deg() > 0 && request.radius_deg() <= 90))
    throw field_error("radius", " must be above 0, and 90deg at the most", Fault::usage);
  if (request.has_velocity_tolerance() && !(request.velocity_tolerance() >= 0))
    throw field_error("velocity_tolerance", " cannot be below 0", Fault::usage);
  return {request.radius_deg(),
          request.has_velocity_tolerance() ? request.velocity_tolerance() : HUGE_VAL,
          request.best(), !request.best()};
}

/// A radius in the wrong unit would keep the service busy for days, and fill its disk.
void refuse_too_many(double pairs, bool are_kept, SpillBudget memory) {
  constexpr double most_pairs = 1e11;
  constexpr const char* remedy = "check the unit of --radius, or ask for --best";
  if (pairs > most_pairs)
    throw Error(fmt::format("this match has about {:.1e} pairs, and the limit is {:.0e}; {}", pairs,
                            most_pairs, remedy));
  const double bytes = pairs * sizeof(Pair) - static_cast<double>(memory.bytes);
  if (!are_kept || bytes <= 0) return;
  const auto room = static_cast<double>(room_to_spill(memory.residency->storage_options().scratch));
  if (bytes > room)
    throw Error(
        fmt::format("this match has about {:.1e} pairs, which need {} more than the service's "
                    "scratch folder has free; {}",
                    pairs, size_text(bytes - room), remedy));
}

wire::CrossMatchReply cross_match(Job& job, const wire::CrossMatchRequest& request) {
  const MatchRule rule = rule_of(request);
  const std::array<Descriptor, 2> uploaded =
      receive_files(job, {bytes_to_upload(request.a(), "-a"), bytes_to_upload(request.b(), "-b")});
  const bool wants_velocity = request.has_velocity_tolerance();
  Catalogue first = open_catalogue(job, request.a(), uploaded[0], "-a", wants_velocity);
  Catalogue second = open_catalogue(job, request.b(), uploaded[1], "-b", wants_velocity);

  // An eighth each for A, B and the pairs. Jobs on their way take up to a quarter.
  const Index limit = job.team().residency.memory_limit();
  const Index memory = limit > 0 ? lesser(limit, available_memory()) : available_memory();
  const Index bytes_per_segment_row = Index{32} * Index{sizeof(SkyRow)} * job.cluster().clients();
  // A CPU's segments fit its cache, and a GPU's take about 130 MB.
  const Index segment_rows = clamped<Index>(memory / 4 / bytes_per_segment_row, 256,
                                            job.team().backend() == "cuda" ? 1 << 19 : 1 << 15);
  const auto carried = [&](const Catalogue& catalogue, const CatalogueRef& given) {
    if (!request.send_pairs()) return CarriedChoice{};
    return CarriedChoice{carried_columns(job, catalogue, given, request.carry_ids()),
                         request.binary_cells()};
  };
  const SpillBudget budget{&job.team().residency, memory};
  BandedCatalogue a(first, carried(first, request.a()), budget / 8, 256);
  BandedCatalogue b(second, carried(second, request.b()), budget / 8, 8192);
  read_both(job, a, b, first.convention());
  const double by_chance = chance_matches(a, b, rule);
  refuse_too_many(by_chance, request.send_pairs(), budget / 8);

  // To count the pairs and the rows that have any, each row's nearest is enough.
  MatchRule applied = rule;
  applied.nearest_only = request.best() || !request.send_pairs();
  PairTable pairs(a, b, {request.send_pairs(), request.best(), request.unmatched()}, budget / 8);
  match_in_segments(job, a.positions, b.positions, applied, {segment_rows, budget / 16},
                    [&](const Matches& matches) {
                      pairs.add(matches);
                      // The estimate misses a crowd that is small on the sky.
                      refuse_too_many(static_cast<double>(pairs.pairs()), false, budget);
                    });
  // The table of pairs can use the memory and the scratch space that the positions took.
  a.positions = SkyBins(0, false, budget);
  b.positions = SkyBins(0, false, budget);
  if (request.send_pairs()) pairs.send(job);

  wire::CrossMatchReply reply;
  *reply.mutable_a() = describe(job, first, a);
  *reply.mutable_b() = describe(job, second, b);
  reply.set_pairs(pairs.pairs());
  reply.set_matched_a(pairs.matched_rows());
  reply.set_chance_matches(by_chance);
  return reply;
}

const OperationRegistration xmatch_operation(cross_match);

}  // namespace
}  // namespace teravox
