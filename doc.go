// Package milou is the root of Milou, a stack for indoor robots that run
// errands. It has no code of its own; its tests hold the rules of the
// architecture. The program is in cmd/milou, and the manual in docs.
package milou
