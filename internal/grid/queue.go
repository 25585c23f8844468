package grid

// Queue is the frontier of a search over cells: it hands out the index with
// the least priority first. It is a binary heap of plain values, because
// container/heap would allocate for every entry.
type Queue struct{ entries []entry }

type entry struct {
	priority float32
	index    int32
}

// Clear empties the queue and keeps its memory.
func (q *Queue) Clear() { q.entries = q.entries[:0] }

// Len returns the number of entries.
func (q *Queue) Len() int { return len(q.entries) }

// Push adds an entry.
func (q *Queue) Push(index int, priority float32) {
	q.entries = append(q.entries, entry{})
	q.raise(len(q.entries)-1, entry{priority, int32(index)})
}

// Pop removes the entry with the least priority.
func (q *Queue) Pop() (index int, priority float32) {
	first, last := q.entries[0], q.entries[len(q.entries)-1]
	q.entries = q.entries[:len(q.entries)-1]

	if heap := q.entries; len(heap) > 0 {
		hole := 0
		for child := 1; child < len(heap); child = 2*hole + 1 {
			if child+1 < len(heap) && heap[child+1].priority < heap[child].priority {
				child++
			}
			heap[hole], hole = heap[child], child
		}
		q.raise(hole, last)
	}
	return int(first.index), first.priority
}

// raise puts an entry into a hole, or as far above it as it belongs.
func (q *Queue) raise(hole int, e entry) {
	for hole > 0 {
		parent := (hole - 1) / 2
		if q.entries[parent].priority <= e.priority {
			break
		}
		q.entries[hole], hole = q.entries[parent], parent
	}
	q.entries[hole] = e
}
