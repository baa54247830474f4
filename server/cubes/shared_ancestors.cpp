#include "server/cubes/shared_ancestors.hpp"

#include "server/cubes/on_demand.hpp"

namespace teravox {

SharedAncestors::SharedAncestors(const CubeRecord& lost, Residency& residency) {
  add_inputs_of(lost, lost, residency);
}

/// An on-demand cube holds no voxels, so whatever reads it reads its inputs.
void SharedAncestors::add_inputs_of(const CubeRecord& record, const CubeRecord& reader,
                                    Residency& residency) {
  const auto add = [&](const std::shared_ptr<const CubeRecord>& input) {
    if (!input || !input->is_derived()) return;
    std::set<const CubeRecord*>& readers = ancestors_[input.get()].readers;
    if (!readers.insert(&reader).second) return;
    if (input->formula) return add_inputs_of(*input, reader, residency);
    if (readers.size() == 1 && !residency.find(*input, input->metadata.box))
      add_inputs_of(*input, *input, residency);
  };
  if (record.formula) {
    for (const Formula::Input& input : record.formula->inputs) add(input.record);
  } else if (record.recipe) {
    for (const auto& [words, input] : record.recipe->inputs) add(input);
  }
}

std::shared_ptr<Placement> SharedAncestors::find(const CubeRecord& record) const {
  const auto found = ancestors_.find(&record);
  return found == ancestors_.end() ? nullptr : found->second.placement;
}

void SharedAncestors::note_made(const CubeRecord& record,
                                const std::shared_ptr<Placement>& placement) {
  for (auto& [own, ancestor] : ancestors_) {
    ancestor.readers.erase(&record);
    if (own == &record) ancestor.placement = placement;
    if (ancestor.readers.empty()) ancestor.placement = nullptr;
  }
}

}  // namespace teravox
