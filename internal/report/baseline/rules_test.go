package baseline

// The tests need the rules to be registered.
import _ "github.com/knvet/knvet/rules"
