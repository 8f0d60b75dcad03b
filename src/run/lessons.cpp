#include "run/lessons.h"

#include "base/path.h"
#include "run/cure_edits.h"
#include "sys/write.h"

namespace cudoctor {

std::string Lessons::text() const {
  return fmt::format(
      "toolkit {}\nreason {}\nfailed_toolkits {}\nparts {}\ncudnn {}\ndrop_older_targets "
      "{}\nwatch_every_nvcc {}\n"
      "absent_compilers {}\nversion_in_cudnn_h {}\nkernels_shared_ns {}\nswitched_ns "
      "{}\nfolder_to_reconfigure {}\n",
      toolkit, printable(reason), join(failed_toolkits, "\t"), join(parts, " "), cudnn.str(),
      drop_older_targets, watch_every_nvcc, join(absent_compilers, " "), version_in_cudnn_h,
      kernels_shared_ns, switched_ns, folder_to_reconfigure);
}

std::string lessons_file(const Host& host, const Project& project) {
  const std::string folder = host.files.real_path(project.source_folder);
  const bool is_download = project.invocation.uses("pip") && !host.files.exists(folder + "/setup.py") &&
                           !host.files.exists(folder + "/pyproject.toml");
  if (project.source_folder.empty() || folder.empty() || is_download) {
    return "";
  }
  return fmt::format("{}/projects/{}-{}", host.cudoctor_home(), path::name(folder).substr(0, 40),
                     short_digest(folder).substr(0, 12));
}

Lessons read_lessons(const FileSystem& files, const std::string& file) {
  const std::string text = files.read(file).value_or("");
  std::map<std::string_view, std::string> fields;
  for (const std::string_view line : split_lines(text)) {
    const size_t space = line.find(' ');
    fields[line.substr(0, space)] = space == std::string_view::npos ? "" : line.substr(space + 1);
  }
  return {.toolkit = fields["toolkit"],
          .reason = fields["reason"],
          .failed_toolkits = split(fields["failed_toolkits"], '\t'),
          .parts = split_words(fields["parts"]),
          .cudnn = Version::parse(fields["cudnn"]),
          .drop_older_targets = fields["drop_older_targets"] == "true",
          .watch_every_nvcc = fields["watch_every_nvcc"] == "true",
          .absent_compilers = split_words(fields["absent_compilers"]),
          .version_in_cudnn_h = fields["version_in_cudnn_h"] == "true",
          .kernels_shared_ns = parse_int(fields["kernels_shared_ns"]).value_or(0),
          .switched_ns = parse_int(fields["switched_ns"]).value_or(0),
          .folder_to_reconfigure = fields["folder_to_reconfigure"]};
}

void write_lessons(const FileSystem& files, const std::string& file, const Lessons& lessons) {
  if (file.empty() || read_lessons(files, file).text() == lessons.text()) {
    return;
  }
  if (lessons.text() == Lessons().text()) {
    (void)remove_tree(file);
  } else if (make_folders(path::parent(file))) {
    (void)write_file(file, lessons.text());
  }
}

}  // namespace cudoctor
