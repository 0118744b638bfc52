package budget

import "math"

// ItemSize is what an item adds to the size of its list or map.
const ItemSize = 16

// Argument is what a cost depends on, of one argument of a call.
type Argument struct {
	// Size is about the length of its text.
	Size float64
	// Items counts the items of a list or map, or the bytes of a string.
	Items float64
	// Number is its value, if it is a number.
	Number float64
}

// Arguments are those of one call.
type Arguments []Argument

// At returns the zero value for an argument that the call lacks.
func (a Arguments) At(i int) Argument {
	if i >= len(a) {
		return Argument{}
	}
	return a[i]
}

// Size sums the arguments' sizes.
func (a Arguments) Size() (size float64) {
	for _, argument := range a {
		size += argument.Size
	}
	return size
}

// Cost is the most work that a function does beyond reading its arguments once.
type Cost func(Arguments) float64

// Costs holds the functions of a language that may do more than that, by name.
type Costs map[string]Cost

// Call pays for a call of the named function.
func (b *Budget) Call(costs Costs, name string, args Arguments) error {
	work := Step + args.Size()
	if cost := costs[name]; cost != nil {
		work += cost(args)
	}
	return b.Spend(work)
}

// Set gives several functions one cost, and returns the table.
func (c Costs) Set(cost Cost, names ...string) Costs {
	for _, name := range names {
		c[name] = cost
	}
	return c
}

// Unbounded is for a function whose arguments do not show its cost, such as one that runs a template.
func Unbounded(Arguments) float64 { return math.Inf(1) }

// Parses is for a function that may make an item of each byte, or a long text of each item.
func Parses(args Arguments) float64 { return 2 * ItemSize * args.Size() }

// Copies is for a function that may copy argument j for each item of argument i.
func Copies(i, j int) Cost {
	return func(args Arguments) float64 { return (args.At(i).Items + 1) * args.At(j).Size }
}

// Compares is for a function that may read argument j for each item of argument i. That takes no memory, so it is
// cheaper than copying.
func Compares(i, j int) Cost {
	return func(args Arguments) float64 { return args.At(i).Items * args.At(j).Size / 4 }
}

// Repeats is for a function that may copy all its arguments as many times as argument i says.
func Repeats(i int) Cost {
	return func(args Arguments) float64 { return math.Abs(args.At(i).Number) * max(args.Size(), 1) }
}

// Counts is for a function that makes an item for each number up to its arguments.
func Counts(args Arguments) (work float64) {
	for _, argument := range args {
		work += 4 * ItemSize * math.Abs(argument.Number)
	}
	return work
}
