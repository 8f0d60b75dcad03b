#include "compat/libraries.h"

#include "base/embedded.h"
#include "base/lists.h"
#include "base/pattern.h"
#include "compat/releases.h"

namespace cudoctor {
namespace {

NvidiaLibrary library_from(const Row& row) {
  using Owner = NvidiaLibrary::Owner;
  static const std::map<std::string, Owner> owners = {
      {"driver", Owner::driver}, {"toolkit", Owner::toolkit}, {"cudnn", Owner::cudnn}, {"nccl", Owner::nccl}};
  return {row.at("name"), owners.at(row.at("owner")), row.at("part"), split(row.at("headers"), ','),
          map_each(split(row.at("sonames"), ','), [](const std::string& cell) {
            const Strings sides = split(cell, '=');
            return std::pair(Version::parse(sides.at(0)), Version::parse(sides.at(1)));
          })};
}

std::string_view file_part(std::string_view spelling) {
  return spelling.substr(spelling.find_last_of("/\\") + 1);
}

}  // namespace

const std::vector<NvidiaLibrary>& nvidia_libraries() {
  static const std::vector<NvidiaLibrary> all = map_each(embedded_table("data/libraries.tsv"), library_from);
  return all;
}

std::string library_stem(std::string_view spelling) {
  std::string_view name =
      without_prefix(without_prefix(without_prefix(file_part(spelling), "-l"), ":"), "lib");
  name = name.substr(0, std::min(name.find('.'), name.find("64_")));
  if (name == "nvcuda" || name == "nvml") {
    return name == "nvml" ? "nvidia-ml" : "cuda";
  }
  return std::string(name.substr(0, name.find("_static")));
}

Version library_number(std::string_view spelling) {
  const std::string_view name = file_part(spelling);
  if (const size_t at = name.find(".so."); at != std::string_view::npos) {
    return Version::leading(name.substr(at + 4));
  }
  const size_t at = name.find("64_");
  Version number = at == std::string_view::npos ? Version() : Version::leading(name.substr(at + 3));
  // Windows names run major and minor together: cudart64_101.dll is 10.1.
  return number.major() >= 50 ? Version(number.major() / 10, number.major() % 10) : number;
}

const NvidiaLibrary* nvidia_library(std::string_view spelling) {
  const std::string stem = lower(library_stem(spelling));
  return first_where(nvidia_libraries(), [&](const NvidiaLibrary& each) {
    return each.name.ends_with('*') ? stem.starts_with(without_suffix(each.name, "*"))
                                    : stem == lower(each.name);
  });
}

std::string part_with_library(std::string_view spelling) {
  const NvidiaLibrary* library = nvidia_library(spelling);
  if (library == nullptr) {
    return "";
  }
  const bool apart = library->owner == NvidiaLibrary::Owner::toolkit && library->part != "cudart" &&
                     contains(file_part(spelling), "_static");
  return library->part + (apart ? "-static" : "");
}

const NvidiaLibrary* library_of_header(std::string_view header) {
  return first_where(nvidia_libraries(),
                     [&](const NvidiaLibrary& each) { return has(each.headers, header); });
}

std::vector<Version> releases_with_soname(std::string_view soname) {
  const NvidiaLibrary* library = nvidia_library(soname);
  const Version number = library_number(soname);
  std::vector<Version> releases;
  if (library == nullptr || library->owner != NvidiaLibrary::Owner::toolkit || !number) {
    return releases;
  }
  for (const CudaRelease& release : cuda_releases()) {
    Version shipped = release.cuda;
    for (const auto& [from, value] : library->sonames) {
      shipped = from <= release.cuda ? value : shipped;
    }
    if (shipped == number && (!library->sonames.empty() || number.size() == 2)) {
      releases.push_back(release.cuda);
    }
  }
  return releases;
}

Strings libraries_not_found(std::string_view errors) {
  static const Pattern missing(
      R"((?:cannot find -l|unable to find library -l|library not found: )([\w.+-]+))");
  return map_each(missing.search_all(errors), [](const Match& each) { return each[1]; });
}

}  // namespace cudoctor
