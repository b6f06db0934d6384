// The whole `train` command, for programs that register layers or model types of their own.
#pragma once

namespace cli {

/// Runs `train` with these arguments, and returns its exit status.
int train_main(int argc, const char* const* argv);

}  // namespace cli

using cli::train_main;
