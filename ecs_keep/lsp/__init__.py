"""The language server of .rgs scripts, for `ecs-keep lsp`. It knows what the compiler tells it."""
