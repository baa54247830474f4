#include "server/cubes/cube_builder.hpp"

#include <fmt/format.h>

#include <set>

#include "common/base/text.hpp"
#include "common/steps/voxels.hpp"
#include "server/cubes/shared_ancestors.hpp"
#include "server/image_stream.hpp"
#include "server/network/kept_parts.hpp"
#include "server/operation.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

/// A recipe keeps the records of all its ancestors, so a chain must end somewhere.
constexpr int deepest_recipe = 64;

std::optional<Recipe> recipe_of(const Derivation& derivation) {
  if (derivation.is_upload && !derivation.parts) return std::nullopt;
  Recipe recipe{derivation.request_type, std::string(derivation.request_body), derivation.inputs};
  if (derivation.is_upload) recipe.parts = derivation.parts;
  for (const auto& [words, input] : recipe.inputs) {
    if (input->is_derived() && !input->is_upload)
      recipe.depth =
          greater(recipe.depth, 1 + (input->recipe ? input->recipe->depth : deepest_recipe));
  }
  return recipe.depth <= deepest_recipe ? std::optional(recipe) : std::nullopt;
}

/// Returns the commands that made the other inputs, less those that also made the parent.
std::vector<std::string> other_commands(const Derivation& derivation, const CubeRecord& parent) {
  const std::vector<std::string_view> own = split(parent.lineage, '\n');
  std::set<std::string_view> known(own.begin(), own.end());
  std::vector<std::string> commands;
  for (const auto& [words, input] : derivation.inputs) {
    for (const std::string_view command : split(input->lineage, '\n')) {
      if (!command.empty() && known.insert(command).second) commands.emplace_back(command);
    }
  }
  return commands;
}

}  // namespace

CubeBuilder::CubeBuilder(Job& job, Output output) : job_(job), output_(std::move(output)) {
  if (!output_.keep_as.empty() && !job.derivation.remaking)
    job.service().cubes.check_name(job, output_.keep_as, output_.overwrite);
}

void CubeBuilder::require_wanted(const char* kind) const {
  if (!is_wanted())
    throw Error(fmt::format("give --as NAME to keep the {} cube, or -o to write it", kind),
                Fault::usage);
}

CubeRecord CubeBuilder::new_record(const RequestedCube& parent, CubeMetadata metadata) {
  metadata.name = '@' + output_.keep_as;
  metadata.box = parent.box;
  metadata.warnings.clear();
  metadata.file_header = nullptr;
  std::string lineage = parent.record->lineage;
  for (const std::string& command : other_commands(job_.derivation, *parent.record)) {
    metadata.observation.add_history(command);
    lineage += command + '\n';
  }
  sent_metadata_ = metadata;
  metadata.observation.add_history(output_.history);
  return {metadata,
          parent.record->origin,
          parent.record->identity,
          derived_key(job_, metadata.name),
          lineage + output_.history + '\n',
          recipe_of(job_.derivation),
          job_.derivation.is_upload};
}

void CubeBuilder::start(const RequestedCube& parent, CubeMetadata metadata,
                        const std::string& what) {
  std::shared_ptr<const CubeRecord> record = job_.derivation.remaking;
  if (!record) record = std::make_shared<CubeRecord>(new_record(parent, std::move(metadata)));
  reservation_ = job_.team().residency.reserve(job_, what, parent.box);
  placement_ = std::make_shared<Placement>(
      job_.cluster(), record, job_.team().partition_of(parent.box), reservation_.storage);
  job_.run(AllocateStep{id(), parent.box, parent.box, reservation_.storage});
  job_.is_streamed = job_.is_streamed.value_or(false) || reservation_.storage.is_streamed();
}

BorrowingWork CubeBuilder::spectrum_work(const PlacedCube& input) const {
  const Range channels = input.box.along(z_axis);
  BorrowingWork work =
      work_of(Walk::by_spectrum, [channels](const Box& box) { return box.with(z_axis, channels); });
  // Clients that hold whole spectra keep to their own. Otherwise they share out the sky anew.
  const Partition& held = input.cube->partition();
  bool holds_spectra = true;
  for (int client = 0; client < held.clients(); ++client) {
    holds_spectra =
        holds_spectra && (held.owned(client).empty() ||
                          held.owned(client).along(z_axis) == held.whole().along(z_axis));
  }
  const Box whole = partition().whole();
  work.share = [whole,
                sky = holds_spectra ? held : job_.team().partition_of(whole.with(z_axis, {0, 1}))](
                   int client) {
    const Box& own = sky.owned(client);
    return own.empty() ? own : overlap(own.with(z_axis, whole.along(z_axis)), whole);
  };
  // Spectra that a client makes for others wait in its memory until the round ends.
  if (held.clients() > 1 && held.divided() != whole) {
    const Index most = lesser(loan_limit(job_, input.cube->lender(), 0),
                              loan_limit(job_, placement_->lender(), 0));
    work.cut = [most, cut = work.cut](const Box& box, Index /*most_voxels*/) {
      return cut(box, most);
    };
  }
  return work;
}

void CubeBuilder::finish() {
  const Box& box = placement_->loaded();
  const bool is_new = !job_.derivation.remaking;
  if (output_.sends && is_new) stream_voxels(job_, {id(), box}, header_for(sent_metadata_, box));
  if (output_.keep_as.empty()) return;
  CubeRegistry& registry = job_.service().cubes;
  const auto& record = placement_->record();
  // The voxels are there before the name is, and go again if the name is refused or has gone.
  job_.team().residency.add(placement_);
  const std::shared_ptr<void> check(nullptr, [&](void* /*nothing*/) {
    if (!registry.holds(record))
      job_.team().residency.drop([&](const CubeRecord& one) { return &one == record.get(); });
  });
  if (is_new) registry.keep(job_, record, output_.overwrite);
  job_.derivation.made = placement_;
}

void CubeBuilder::finish_on_demand(const RequestedCube& parent, CubeMetadata metadata,
                                   std::shared_ptr<const Formula> formula) {
  const auto record = std::make_shared<CubeRecord>(new_record(parent, std::move(metadata)));
  record->formula = std::move(formula);
  if (output_.sends) {
    const std::shared_ptr<Placement> cube = acquire(job_, record, parent.box, Want::glance);
    stream_voxels(job_, {cube->id(), parent.box}, header_for(sent_metadata_, parent.box));
  }
  if (is_kept()) job_.service().cubes.keep(job_, record, output_.overwrite);
}

std::shared_ptr<Placement> remake(Job& job, const std::shared_ptr<const CubeRecord>& record) {
  if (!job.derivation.remaking && !job.derivation.is_rerun && !job.service().cubes.holds(record))
    throw Error(record->derived_name + " was closed or replaced just now; try again");
  if (record->is_upload && !(record->recipe && record->recipe->parts->is_whole())) {
    throw Error(record->metadata.name +
                " was lost with its clients, and the service keeps no other copy of an upload; "
                "upload it again, and make again what came from it");
  }
  if (!record->recipe) {
    throw Error(
        fmt::format("{} was lost with its clients, and over {} commands led to it; make it again",
                    record->derived_name, deepest_recipe));
  }
  const Recipe& recipe = *record->recipe;
  const std::shared_ptr<SharedAncestors> ancestors =
      job.derivation.ancestors ? job.derivation.ancestors
                               : std::make_shared<SharedAncestors>(*record, job.team().residency);
  if (auto made = ancestors->find(*record)) return made;
  // Requests that need the same cube wait for the first of them to make it.
  const std::shared_ptr<void> turn =
      job.team().residency.begin_remaking(*record, job.caller().cancelled);
  if (auto made = job.team().residency.find(*record, record->metadata.box)) return made;
  Job again(job.service(), job.caller(), job.shared_team());
  again.derivation = {
      .inputs = recipe.inputs, .remaking = record, .ancestors = ancestors, .parts = recipe.parts};
  find_operation(recipe.request_type).handle(again, recipe.request_body);
  ancestors->note_made(*record, again.derivation.made);
  return again.derivation.made;
}

}  // namespace teravox
