package apiserver

func createCustom(Request) Verdict { return Verdict{Unchecked: true} }
