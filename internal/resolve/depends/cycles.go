package depends

import "slices"

// Edge says that one node waits for another.
type Edge struct{ From, To int }

// Cycles returns one cycle for each group of nodes that wait for each other, as
// indexes into edges. Each starts with its group's first edge and takes the
// shortest way back. It takes linear time, and does not recurse.
func Cycles(edges []Edge) (cycles [][]int) {
	out, in := map[int][]int{}, map[int][]int{}
	for i, edge := range edges {
		out[edge.From], in[edge.To] = append(out[edge.From], i), append(in[edge.To], i)
	}
	// Kosaraju's algorithm: what leads to a node, taken in reverse finishing order, is its group.
	group := map[int]int{}
	for _, leader := range slices.Backward(finishingOrder(edges, out)) {
		for todo := []int{leader}; len(todo) > 0; todo = todo[1:] {
			if _, placed := group[todo[0]]; !placed {
				group[todo[0]] = leader
				for _, i := range in[todo[0]] {
					todo = append(todo, edges[i].From)
				}
			}
		}
	}
	done := map[int]bool{}
	for first, edge := range edges {
		if leader := group[edge.From]; leader == group[edge.To] && !done[leader] {
			done[leader] = true
			cycles = append(cycles, wayBack(edges, out, group, first))
		}
	}
	return cycles
}

func finishingOrder(edges []Edge, out map[int][]int) (order []int) {
	followed := map[int]int{}
	for _, start := range edges {
		if _, seen := followed[start.From]; seen {
			continue
		}
		followed[start.From] = 0
		for stack := []int{start.From}; len(stack) > 0; {
			node := stack[len(stack)-1]
			if followed[node] == len(out[node]) {
				order, stack = append(order, node), stack[:len(stack)-1]
				continue
			}
			next := edges[out[node][followed[node]]].To
			followed[node]++
			if _, seen := followed[next]; !seen {
				followed[next], stack = 0, append(stack, next)
			}
		}
	}
	return order
}

func wayBack(edges []Edge, out map[int][]int, group map[int]int, first int) (cycle []int) {
	home := edges[first].From
	reachedBy := map[int]int{edges[first].To: first}
	for todo := []int{edges[first].To}; todo[0] != home; todo = todo[1:] {
		for _, i := range out[todo[0]] {
			if _, reached := reachedBy[edges[i].To]; !reached && group[edges[i].To] == group[home] {
				reachedBy[edges[i].To], todo = i, append(todo, edges[i].To)
			}
		}
	}
	for i := reachedBy[home]; i != first; i = reachedBy[edges[i].From] {
		cycle = append(cycle, i)
	}
	cycle = append(cycle, first)
	slices.Reverse(cycle)
	return cycle
}
