// Package modelcheck is an explicit-state model checker. It builds the state graph of any transition
// system breadth first, and answers questions of reachability and liveness about its runs. It knows no
// robot.
//
// Liveness is checked under strong fairness. A run is fair if it takes only finitely many Optional moves,
// and if each other class of move that is enabled infinitely often is taken infinitely often. A run may
// end in any state that has only Optional moves.
package modelcheck

import (
	"bytes"
	"hash/maphash"
	"slices"
	"sort"
)

// Label is what the checker knows of a move: its fairness class, and what it counts as.
type Label uint8

// What a move may count as.
const (
	Step Label = 1 << iota
	Message

	classShift = iota
)

// The built-in fairness classes. A run need never take an Optional move. All moves that can be made only
// finitely often between two Optional moves may share the class Due, since no fair loop has any of them.
const (
	Optional Label = iota << classShift
	Due

	firstOwn
)

// MaxOwn is how many fairness classes a system can have besides Optional and Due.
const MaxOwn = 14

// Own returns one of the system's own fairness classes, for an index below MaxOwn.
func Own(index int) Label { return firstOwn + Label(index)<<classShift }

func (l Label) class() Label { return l >> classShift << classShift }

// edge is a move. Its low bits hold the label, and its high bits the state that it leads to.
type edge uint32

const labelBits = 6

func (e edge) to() int { return int(e >> labelBits) }

func (e edge) label() Label { return Label(e % (1 << labelBits)) }

const (
	// MaxStates is the highest limit on states. It leaves an edge enough bits for the last state's
	// successors.
	MaxStates = 60_000_000

	// maxBytes ends a search whose states are so large, or have so many moves, that the limit on states
	// does not bound its memory.
	maxBytes = 4 << 30
)

// System is a transition system whose states are strings of at least one byte.
type System interface {
	Initial() []byte

	// Successors visits the successors of a state, always in the same order. It may reuse the bytes of
	// next.
	Successors(state []byte, visit func(next []byte, label Label))
}

// Graph holds the states that have been found, numbered breadth first from 0.
type Graph struct {
	system System

	keys   []byte   // the bytes of all states, end to end
	starts []uint32 // where each state starts in keys, and then the end of the last

	seed  maphash.Seed
	table []uint32 // a hash table with linear probing; an entry is a state's number + 1

	edges []edge
	first []uint32 // the first edge of each expanded state, and then the number of edges

	hasBackEdge bool // some edge leads to the same or an earlier state; without one there is no loop

	touched uint32   // a sink for the reads that prefetch, so that the compiler keeps them
	via     []uint32 // scratch space for search: the edge that reached each state, + 1
}

// New returns a graph of the initial state alone.
func New(system System) *Graph {
	g := &Graph{
		system: system, starts: []uint32{0}, first: []uint32{0}, seed: maphash.MakeSeed(),
		table: make([]uint32, 64),
	}
	g.number(system.Initial(), maphash.Bytes(g.seed, system.Initial()))
	return g
}

// States returns the number of states that have been found.
func (g *Graph) States() int { return len(g.starts) - 1 }

// Moves returns the number of moves that have been found.
func (g *Graph) Moves() int { return len(g.edges) }

func (g *Graph) expanded() int { return len(g.first) - 1 }

// Complete reports whether every state has been found.
func (g *Graph) Complete() bool { return g.expanded() == g.States() }

// State returns the bytes of a state.
func (g *Graph) State(state int) []byte { return g.keys[g.starts[state]:g.starts[state+1]] }

// Grow expands states until the graph is complete, or has more than limit states. It reports whether the
// graph could grow further.
func (g *Graph) Grow(limit int) (more bool) {
	const batchSize = 128 // moves

	var b batch
	visit := func(next []byte, label Label) {
		b.keys = append(b.keys, next...)
		b.moves = append(b.moves, pending{maphash.Bytes(g.seed, next), len(b.keys), label})
	}
	for !g.Complete() && g.States() <= min(limit, MaxStates) {
		if len(g.keys)+4*len(g.edges) > maxBytes/2 {
			return false
		}

		b.keys, b.moves = b.keys[:0], b.moves[:0]
		for room := min(batchSize, limit-g.States()); !g.Complete() && len(b.moves) <= room; {
			g.system.Successors(g.State(g.expanded()), visit)
			g.first = append(g.first, uint32(len(g.edges)+len(b.moves)))
		}
		g.addBatch(&b)
	}
	return !g.Complete()
}

// batch holds moves whose states have yet to be looked up.
type batch struct {
	keys  []byte
	moves []pending
}

type pending struct {
	hash  uint64
	end   int // where the state's bytes end in batch.keys
	label Label
}

// addBatch adds the moves of a batch. A look-up misses the cache three times over, so addBatch first
// prefetches what all the look-ups will read, which the processor can fetch in parallel.
func (g *Graph) addBatch(b *batch) {
	for _, m := range b.moves {
		g.touched += g.table[m.hash&uint64(len(g.table)-1)]
	}
	for _, m := range b.moves {
		g.touched += uint32(g.keys[g.starts[max(g.table[m.hash&uint64(len(g.table)-1)], 1)-1]])
	}

	start := 0
	from := g.source(uint32(len(g.edges)))
	for _, m := range b.moves {
		for int(g.first[from+1]) <= len(g.edges) {
			from++
		}
		to := g.number(b.keys[start:m.end], m.hash)
		g.edges = append(g.edges, edge(to)<<labelBits|edge(m.label))
		start = m.end
		g.hasBackEdge = g.hasBackEdge || to <= from
	}
}

// source returns the state that an edge is from.
func (g *Graph) source(index uint32) int {
	return sort.Search(g.expanded(), func(state int) bool { return g.first[state+1] > index })
}

// number returns the number of a state, and adds the state if it is new.
func (g *Graph) number(key []byte, hash uint64) int {
	i, mask := hash, uint64(len(g.table)-1)
	for ; g.table[i&mask] != 0; i++ {
		if state := int(g.table[i&mask] - 1); bytes.Equal(g.State(state), key) {
			return state
		}
	}

	g.keys = append(g.keys, key...)
	g.starts = append(g.starts, uint32(len(g.keys)))
	g.table[i&mask] = uint32(g.States())
	if 2*g.States() > len(g.table) {
		g.rehash()
	}
	return g.States() - 1
}

func (g *Graph) rehash() {
	g.table = make([]uint32, 2*len(g.table))
	for state := range g.States() {
		i, mask := maphash.Bytes(g.seed, g.State(state)), uint64(len(g.table)-1)
		for g.table[i&mask] != 0 {
			i++
		}
		g.table[i&mask] = uint32(state + 1)
	}
}

// out returns the moves from a state. A state that is not expanded has none.
func (g *Graph) out(state int) []edge {
	if state >= g.expanded() {
		return nil
	}
	return g.edges[g.first[state]:g.first[state+1]]
}

// Ends reports whether a run may end in a state.
func (g *Graph) Ends(state int) bool {
	return state < g.expanded() &&
		!slices.ContainsFunc(g.out(state), func(e edge) bool { return e.label().class() != Optional })
}

// Set is a set of states, indexed by their numbers.
type Set []bool
