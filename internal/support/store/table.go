package store

// Table is a kind of stored result, which depends on its recipe alone.
type Table[Recipe, Result any] struct {
	id       Digest
	isShared bool
}

// NewTable takes a name that no other table has. Call it to initialize a package's variable.
// It panics unless both types are plain data: no func, interface or unexported field.
func NewTable[Recipe, Result any](name string) Table[Recipe, Result] {
	requirePlainInput[Recipe]()
	requirePlainResult[Result]()
	return Table[Recipe, Result]{id: Sum([]byte(name))}
}

// Shared returns the table as one whose callers never change a result, so that each is decoded and held once.
func (t Table[Recipe, Result]) Shared() Table[Recipe, Result] {
	t.isShared = true
	return t
}

// Transient is a result that may refuse to be stored, such as because it rests on more than its recipe.
type Transient interface{ IsTransient() bool }

func isTransient[Result any](result Result) bool {
	transient, ok := any(result).(Transient)
	return ok && transient.IsTransient()
}

// Get returns the stored result of a recipe, or else computes and stores it.
// Each caller gets a copy of its own, unless the table is shared.
func (t Table[Recipe, Result]) Get(s *Store, recipe Recipe, compute func() Result) Result {
	if s == nil {
		return compute()
	}
	key := digestOf(t.id, recipe)
	if known, found := s.shared.Load(key); found {
		return known.(Result)
	}
	defer s.lock(key)()
	var result Result
	if !s.get(key, &result) {
		result = compute()
		if isTransient(result) {
			return result
		}
		s.put(key, result)
	}
	if t.isShared {
		s.shared.Store(key, result)
	}
	return result
}

// TracedTable is a Table for a computation that asks questions as it goes, such as what a file holds.
// Its result depends on its recipe and on the answers.
//
// The entry of the recipe holds the first question. That and its answer give the key of the next entry, and so on
// until one holds the result. So results for different answers stand side by side, and no answer is stored.
// Its callers share the questions and the results, and must change neither.
type TracedTable[Recipe, Question, Answer, Result any] struct{ id Digest }

// NewTracedTable is like NewTable.
func NewTracedTable[Recipe, Question, Answer, Result any](name string) TracedTable[Recipe, Question, Answer, Result] {
	requirePlainInput[Recipe]()
	requirePlainResult[Question]()
	requirePlainInput[Answer]()
	requirePlainResult[Result]()
	return TracedTable[Recipe, Question, Answer, Result]{Sum([]byte(name))}
}

// step is an entry of a TracedTable.
type step[Question, Result any] struct {
	_        struct{} `cbor:",toarray"`
	Question *Question
	Result   *Result
}

type exchange[Question, Answer any] struct {
	_        struct{} `cbor:",toarray"`
	Question Question
	Answer   Answer
}

// stepAt returns an empty step if there is none.
func (TracedTable[Recipe, Question, Answer, Result]) stepAt(s *Store, key Digest) step[Question, Result] {
	if known, found := s.shared.Load(key); found {
		return known.(step[Question, Result])
	}
	var next step[Question, Result]
	if !s.get(key, &next) {
		return step[Question, Result]{}
	}
	s.shared.Store(key, next)
	return next
}

// Get asks the questions of an earlier computation again, and returns its result if the answers are the same.
// Otherwise it calls compute, which must ask one question at a time. An error is not stored.
func (t TracedTable[Recipe, Question, Answer, Result]) Get(
	s *Store, recipe Recipe, answer func(Question) Answer, compute func(ask func(Question) Answer) (Result, error),
) (Result, error) {
	if s == nil {
		return compute(answer)
	}
	key := digestOf(t.id, recipe)
	defer s.lock(key)()
	asked := map[Digest]bool{}
	for {
		next := t.stepAt(s, key)
		if next.Result != nil {
			return *next.Result, nil
		}
		if next.Question == nil {
			break
		}
		exchanged := digestOf(t.id, exchange[Question, Answer]{Question: *next.Question, Answer: answer(*next.Question)})
		asked[exchanged] = true
		key = digestOf(key, exchanged)
	}
	// The new steps go on from where the stored ones end, so those stay valid for the results that share them.
	var keys []Digest
	var steps []step[Question, Result]
	result, err := compute(func(question Question) Answer {
		given := answer(question)
		exchanged := digestOf(t.id, exchange[Question, Answer]{Question: question, Answer: given})
		if !asked[exchanged] {
			asked[exchanged] = true
			keys, steps = append(keys, key), append(steps, step[Question, Result]{Question: &question})
			key = digestOf(key, exchanged)
		}
		return given
	})
	if err != nil || isTransient(result) {
		return result, err
	}
	for i := range steps {
		s.put(keys[i], steps[i])
	}
	last := step[Question, Result]{Result: &result}
	s.put(key, last)
	s.shared.Store(key, last)
	return result, nil
}
