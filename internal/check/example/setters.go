package example

// Setters is a kpt package whose setters follow it, and end the example.
const Setters = Kptfile + `
 pipeline:
   mutators:
   - image: apply-setters:v0.2
     configMap:`
