#include "server/teams/residency.hpp"

#include <fmt/core.h>
#include <cctype>

#include "common/base/text.hpp"
#include "common/steps/load.hpp"
#include "server/log.hpp"

namespace teravox {
namespace {

bool same_cube(const CubeRecord& a, const CubeRecord& b) {
  if (a.is_derived() || b.is_derived()) return &a == &b;
  return a.choice.path == b.choice.path && a.identity == b.identity &&
         a.description.hdu == b.description.hdu && a.planes == b.planes;
}

void check_may_replace(const Job& job, const Placement& cube, bool overwrite) {
  const std::string& name = cube.source()->derived_name;
  if (!overwrite)
    throw Error(fmt::format(
        "--as: the service already holds {}; add --overwrite to replace it, or choose another name",
        name));
  if (!cube.belongs_to_guests) job.require_owner("replace " + name);
}

Error too_large(const std::string& name, const Box& box, int clients, const Shortfall& shortfall) {
  const auto size = [](Index bytes) { return size_text(static_cast<double>(bytes)); };
  return Error(
      fmt::format("{}: {} voxels need {} of memory in all, {} of it {}, where {} is free; use more "
                  "clients on more GPUs or nodes, take a part with --box, or close another cube",
                  name, shape_text(box.shape()), size(bytes_needed(box, clients)),
                  size(shortfall.needed), shortfall.where, size(shortfall.available)));
}

}  // namespace

/// One cube is admitted at a time, so that two cannot both be promised the same free memory. That
/// takes a moment, and their filling then overlaps. A load of the same cube is waited for.
class CubeStore::Admission {
 public:
  Admission(CubeStore& store, const std::stop_token& cancelled, const CubeRecord* source = nullptr)
      : store_(store) {
    std::unique_lock lock(store.mutex_);
    const auto loads_it = [source](const Promise& other) {
      return source != nullptr && other.loading && same_cube(*other.loading, *source);
    };
    if (!store.admitted_.wait(lock, cancelled, [&] {
          return !store.admitting_ && std::ranges::none_of(store.promises_, loads_it);
        }))
      throw cancellation();
    store.admitting_ = true;
  }
  Admission(const Admission&) = delete;
  Admission& operator=(const Admission&) = delete;
  ~Admission() {
    const std::scoped_lock lock(store_.mutex_);
    store_.admitting_ = false;
    store_.admitted_.notify_all();
  }

 private:
  CubeStore& store_;
};

std::shared_ptr<const CubeRecord> CubeStore::open(const CubeOrigin& choice) {
  const auto identity = identity_of(choice.path);
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(cubes_, [&](const auto& cube) {
      return cube->source()->key() == choice.path && cube->source()->identity != identity;
    });
    for (const auto& cube : cubes_) {
      const CubeOrigin& held = cube->source()->choice;
      if (cube->source()->key() == choice.path && held.name == choice.name &&
          held.hdu == choice.hdu && held.stokes == choice.stokes)
        return cube->source();
    }
  }
  FitsFile file(choice);
  return std::make_shared<CubeRecord>(choice, file.source().identity(), file.axes().planes,
                                      describe_cube(file, {}));
}

std::shared_ptr<Placement> CubeStore::acquire(Job& job,
                                                 const std::shared_ptr<const CubeRecord>& source,
                                                 const Box& box) {
  if (auto cube = find(*source, box)) {
    note_use(job, *cube);
    return cube;
  }
  if (source->is_derived())
    throw Error(source->derived_name + " was closed or replaced just now; try again");
  const Stopwatch loading;
  std::optional<Admission> admission(std::in_place, *this, job.caller().cancelled, source.get());
  std::shared_ptr<Placement> cube = find(*source, box);
  if (!cube) {
    const CubeMetadata& description = source->description;
    const bool whole = loads_whole_cubes_ && !make_room(job, description.box);
    if (const auto lacking = whole ? std::nullopt : make_room(job, box))
      throw too_large(description.name, box, job.cluster().clients(), *lacking);
    cube = std::make_shared<Placement>(job.cluster(), source, whole ? description.box : box);
    cube->belongs_to_guests = job.caller().user.is_guest;
    const Reservation reservation = promise({cube->loaded(), source});
    admission.reset();
    job.begin("loading");
    job.run(
        LoadStep{{cube->id(), cube->loaded()}, source->choice, description.hdu, source->identity});

    const std::scoped_lock lock(mutex_);
    std::erase_if(cubes_, [&](const auto& old) {
      return same_cube(*old->source(), *source) && cube->loaded().contains(old->loaded());
    });
    cubes_.push_back(cube);
  }
  job.discount(loading.seconds());
  note_use(job, *cube);
  return cube;
}

CubeStore::Reservation CubeStore::reserve(Job& job, const std::string& name, const Box& box) {
  const Admission admission(*this, job.caller().cancelled);
  if (const auto lacking = make_room(job, box))
    throw too_large(name, box, job.cluster().clients(), *lacking);
  return promise({box, nullptr});
}

CubeStore::Reservation CubeStore::promise(Promise made) {
  std::unique_lock lock(mutex_);
  const auto entry = promises_.insert(promises_.end(), std::move(made));
  lock.unlock();
  return {&*entry, [this, entry](const void* /*promise*/) {
            const std::scoped_lock ending(mutex_);
            promises_.erase(entry);
            admitted_.notify_all();
          }};
}

std::shared_ptr<const CubeRecord> CubeStore::open_derived(const std::string& name) {
  std::string held;
  for (const auto& cube : list()) {
    if (cube->source()->derived_name == name) return cube->source();
    if (cube->source()->is_derived())
      held += (held.empty() ? "it holds " : ", ") + cube->source()->derived_name;
  }
  throw Error(fmt::format(
      "{}: the service holds no such derived cube; {}", printable(name),
      held.empty() ? "make one in a running service with --as, or write ./ before a file's name"
                   : held));
}

void CubeStore::check_name(const Job& job, const std::string& name, bool overwrite) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-.+").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (name.empty() || name.size() > 64 || !std::ranges::all_of(name, is_plain))
    throw Error("--as: a name has 1 to 64 letters, digits and the signs _ - . +", Fault::usage);
  for (const auto& cube : list()) {
    if (cube->source()->derived_name == '@' + name) check_may_replace(job, *cube, overwrite);
  }
}

void CubeStore::keep_derived(const Job& job, const std::shared_ptr<Placement>& cube,
                             bool overwrite) {
  const std::string& name = cube->source()->derived_name;
  const auto has_name = [&](const auto& other) { return other->source()->key() == name; };
  const std::scoped_lock lock(mutex_);
  if (const auto old = std::ranges::find_if(cubes_, has_name); old != cubes_.end())
    check_may_replace(job, **old, overwrite);
  cube->belongs_to_guests = job.caller().user.is_guest;
  std::erase_if(cubes_, has_name);
  cubes_.push_back(cube);
}

std::vector<std::shared_ptr<Placement>> CubeStore::close(const Job& job,
                                                            const std::string& key) {
  const std::scoped_lock lock(mutex_);
  for (const auto& cube : cubes_) {
    if (cube->source()->key() == key && !cube->belongs_to_guests)
      job.require_owner("close " + printable(cube->source()->description.name));
  }
  const auto closed = std::ranges::stable_partition(
      cubes_, [&](const auto& cube) { return cube->source()->key() != key; });
  std::vector<std::shared_ptr<Placement>> cubes(closed.begin(), closed.end());
  cubes_.erase(closed.begin(), closed.end());
  return cubes;
}

std::vector<std::shared_ptr<Placement>> CubeStore::list() {
  const std::scoped_lock lock(mutex_);
  return cubes_;
}

std::shared_ptr<Placement> CubeStore::find(const CubeRecord& source, const Box& box) {
  for (const auto& cube : list()) {
    if (same_cube(*cube->source(), source) && cube->loaded().contains(box)) return cube;
  }
  return nullptr;
}

void CubeStore::note_use(const Job& job, Placement& cube) {
  cube.last_use = ++uses_;
  if (!job.caller().user.is_guest && !cube.source()->is_derived()) cube.belongs_to_guests = false;
}

void CubeStore::evict_for(Index bytes, int clients) {
  const std::scoped_lock lock(mutex_);
  std::vector<const Placement*> idle;
  Index room = memory_limit_;
  for (const Promise& other : promises_) room -= bytes_needed(other.box, clients);
  for (const auto& cube : cubes_) {
    room -= bytes_needed(cube->loaded(), clients);
    if (cube.use_count() == 1 && !cube->source()->is_derived()) idle.push_back(cube.get());
  }
  std::ranges::sort(idle, {}, [](const Placement* cube) { return cube->last_use.load(); });
  std::size_t count = 0;
  for (; room < bytes && count < idle.size(); ++count)
    room += bytes_needed(idle[count]->loaded(), clients);
  if (room < bytes) return;
  idle.resize(count);
  for (const Placement* cube : idle)
    log_info("dropping " + cube->source()->description.name + " to make room");
  std::erase_if(cubes_, [&](const auto& cube) { return std::ranges::count(idle, cube.get()) > 0; });
}

std::optional<Shortfall> CubeStore::make_room(Job& job, const Box& box) {
  const int clients = job.cluster().clients();
  if (memory_limit_ > 0) evict_for(bytes_needed(box, clients), clients);
  std::vector<Box> promised;
  std::optional<Index> under_limit;
  {
    const std::scoped_lock lock(mutex_);
    Index room = memory_limit_;
    for (const auto& cube : cubes_) room -= bytes_needed(cube->loaded(), clients);
    for (const Promise& other : promises_)
      room -= bytes_needed(promised.emplace_back(other.box), clients);
    if (memory_limit_ > 0) under_limit = room;
  }
  return find_shortfall(box, promised, job.run(DescribeStep{}), under_limit);
}

}  // namespace teravox
