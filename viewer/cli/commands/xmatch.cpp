// teravox xmatch
#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/protocol/operations/xmatch.pb.h"
#include "common/protocol/tables.hpp"
#include "viewer/cli/service_link.hpp"
#include "viewer/cli/table_result.hpp"
#include "viewer/options/quantities.hpp"

namespace teravox {
namespace {

double read_in(const std::string& text, wire::Quantity::Unit unit, const char* example) {
  const wire::Quantity quantity = read_quantity(text);
  if (quantity.unit() != unit)
    throw usage_error(fmt::format("'{}' needs a unit, as in {}", text, example));
  return quantity.value();
}

void declare_catalogue(Options& options, wire::CatalogueRef& catalogue, const std::string& side) {
  options.heading("Catalogue " + upper_case(side) + ", where the file does not say");
  options.value("--position-" + side, "LON,LAT", "The columns of the position",
                [&catalogue](const std::string& text) {
                  const auto names = split(text, ',');
                  if (names.size() != 2 || names[0].empty() || names[1].empty())
                    throw usage_error("name two columns, as in ra,dec");
                  catalogue.set_longitude(std::string(names[0]));
                  catalogue.set_latitude(std::string(names[1]));
                });
  options.choice<std::string>("--frame-" + side, {{"icrs", "ICRS"}, {"galactic", "GALACTIC"}},
                              "Their frame", store_text(*catalogue.mutable_frame()));
  options.choice<std::string>("--ra-unit-" + side, {{"deg", "deg"}, {"hours", "hours"}},
                              "Default: degrees, and hours if sexagesimal",
                              store_text(*catalogue.mutable_longitude_unit()));
  options.value("--velocity-" + side, "COLUMN", "The column of the velocity",
                store_text(*catalogue.mutable_velocity()));
  options.choice<std::string>("--velocity-unit-" + side, {{"km/s", "kms"}, {"m/s", "ms"}},
                              "Its unit", store_text(*catalogue.mutable_velocity_unit()));
  options.choice<std::string>("--convention-" + side,
                              {{"radio", "VRAD"}, {"optical", "VOPT"}, {"redshift", "ZOPT"}},
                              "Its convention", store_text(*catalogue.mutable_convention()));
  options.value(
      "--columns-" + side, "NAME,...|all|none", "For -o (default: name, position and velocity)",
      [&catalogue](const std::string& text) {
        catalogue.set_carried(text == "all" ? wire::CatalogueRef::ALL : wire::CatalogueRef::LISTED);
        if (text == "all" || text == "none") return;
        for (const std::string_view name : split(text, ','))
          catalogue.add_columns(std::string(name));
      });
}

void describe(const wire::CrossMatchReply::Side& side, const std::string& letter, Report& report) {
  report.set("rows_" + letter, side.rows());
  report.set("skipped_" + letter, side.skipped());
  report.set("columns_" + letter,
             Json::object({{"longitude", side.longitude()},
                           {"latitude", side.latitude()},
                           {"frame", side.frame()},
                           {"velocity", Json::text_or_null(side.velocity())},
                           {"convention", Json::text_or_null(side.convention())}}));
  report.line(upper_case(letter),
              fmt::format("{} rows, {} without a position; {}", count_text(side.rows()),
                          count_text(side.skipped()), side.format()));
  std::string used = fmt::format("{} and {} ({})", side.longitude(), side.latitude(), side.frame());
  if (!side.velocity().empty())
    used += fmt::format(", {} ({})", side.velocity(),
                        side.convention() == "VRAD" ? "radio" : "optical");
  report.line("using", used);
}

class CrossMatch final : public Command {
 public:
  void declare(Options& options) override {
    options.value("a", "A", "A FITS table, VOTable or text file, on the service's machine",
                  store_text(*request_.mutable_a()->mutable_path()));
    options.value("b", "B", "Another", store_text(*request_.mutable_b()->mutable_path()));
    options.value("--radius", "ANGLE", "Such as 5arcsec", [this](const std::string& text) {
      radius_deg_ = read_in(text, wire::Quantity::DEGREE, "5arcsec or 0.1deg");
    });
    options.flag(
        "--best", [this] { request_.set_best(true); }, "Only the nearest match of each row of A");
    options.flag(
        "--unmatched", [this] { request_.set_unmatched(true); },
        "Also write the rows of A that have no match");
    options.value("--velocity-tolerance", "V",
                  "Such as 300km/s, in A's convention. It applies where both rows have a velocity",
                  [this](const std::string& text) {
                    request_.set_velocity_tolerance(
                        read_in(text, wire::Quantity::METRE_PER_SECOND, "300km/s"));
                  });
    output_.declare(options, table_formats, "Write the pairs to this .csv, .fits or .vot file");
    declare_catalogue(options, *request_.mutable_a(), "a");
    declare_catalogue(options, *request_.mutable_b(), "b");
    service_.declare(options);
  }

  void run(const Invocation& invocation) override {
    Report& report = invocation.report;
    if (!radius_deg_) throw usage_error("--radius is needed, as in --radius 5arcsec");
    for (const wire::CatalogueRef* side : {&request_.a(), &request_.b()}) {
      if (!request_.has_velocity_tolerance() &&
          !(side->velocity() + side->velocity_unit() + side->convention()).empty())
        throw usage_error(
            "the velocity options are for --velocity-tolerance; add it, as in --velocity-tolerance "
            "300km/s");
    }
    request_.set_radius_deg(*radius_deg_);
    std::optional<TableWriter> file = open_table_file(output_, "PAIRS", invocation);
    request_.set_send_pairs(file.has_value());
    const auto reply =
        service_.call<wire::CrossMatchReply>(request_, report, [&file](const std::string& bytes) {
          wire::Table part;
          if (!file || !part.ParseFromString(bytes))
            throw Error("the service sent a damaged table", Fault::unreachable);
          file->write(table_in(part), part.rows());
        });

    describe(reply.a(), "a", report);
    describe(reply.b(), "b", report);
    report.count("pairs", reply.pairs());
    report.set("matched_a", reply.matched_a());
    report.line("matched", count_text(reply.matched_a()) + " rows of A");
    report.set("chance_matches", reply.chance_matches());
    report.line("by chance", "about " + (reply.chance_matches() < 100
                                             ? fmt::format("{:.2g}", reply.chance_matches())
                                             : count_text(std::llround(reply.chance_matches()))));
    commit_table_file(file, output_, report);
    service_.add_timing(report);
  }

 private:
  wire::CrossMatchRequest request_;
  std::optional<double> radius_deg_;
  OutputOptions output_;
  ServiceLink service_;
};

const CommandRegistration<CrossMatch> xmatch_command(
    {160, "xmatch", "Match two catalogues by position",
     "teravox xmatch sources.csv survey.fits --radius 30arcsec --best -o pairs.csv"});

}  // namespace
}  // namespace teravox
