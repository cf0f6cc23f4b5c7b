"""The compiler for `.rgs` scripts."""
