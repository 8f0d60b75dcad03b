#include "run/shared_kernels.h"

#include "base/lists.h"
#include "base/pattern.h"
#include "run/cure_errors.h"
#include "run/cure_inputs.h"

namespace cudoctor {

bool lacks_private_kernel(const FailedCall& failed) {
  constexpr size_t most_read = 256 << 20;
  static const Pattern function(R"((\w+)(?:<|\(|$))");
  Strings names;
  for (const std::string& symbol : symbols_not_found(failed.errors)) {
    if (const Match name = function.search(symbol)) {
      add_once(names, name[1]);
    }
  }
  if (names.empty() || failed.settings.cuda < Version(13)) {
    return false;
  }
  Strings inputs = failed.given.values(CompilerArgument::Kind::input);
  append(inputs, libraries_in_own_folders(failed));
  // nvcc gives each kernel a stub on the host. A source shows it by its keyword.
  static const Pattern kernel(R"(__device_stub__Z\w+|__global__[^;{]*\{)");
  return any_where(inputs, [&](const std::string& file) {
    const std::string bytes = is_installed_file(failed, file) ? "" : failed.host.files.head(file, most_read);
    return any_where(kernel.search_all(bytes), [&](const Match& each) {
      const std::string text = each[0];
      return any_where(names, [&](const std::string& name) {
        return contains_any(text,
                            {fmt::format("{}{}", name.size(), name), " " + name + "(", "\n" + name + "("});
      });
    });
  });
}

void share_kernels(Environment& environment) {
  constexpr const char* variable = "NVCC_PREPEND_FLAGS";
  const std::string options =
      "-static-global-template-stub=false -device-entity-has-hidden-visibility=false ";
  environment.set(variable, std::string(trim(options + environment.get(variable))));
}

}  // namespace cudoctor
