package policy

import "slices"

// Prepare builds what the first verdict would otherwise build as it goes. It starts from the last
// rule, so that run beside that verdict it shares the work and does not queue for the same parts.
func (p *Policy) Prepare() {
	p.logged.scanner.Prepare()
	for _, f := range slices.Backward(p.files) {
		for _, r := range slices.Backward(f.rules) {
			for _, m := range r.matchers {
				if m.path != nil {
					m.path.Prepare()
				}
			}
		}
	}
}
