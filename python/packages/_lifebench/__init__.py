"""The compiled part of lifebench. It is private: import `lifebench` instead."""
