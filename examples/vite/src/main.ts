import kitchen from "b4:route/kitchen"

function show(tag: string, text: string) {
  document.body.appendChild(document.createElement(tag)).textContent = text
}

show("p", `Two cups are ${kitchen.tools.toMillilitres.run({ amount: 2, unit: "cup" })} ml.`)
for (const [name, { description, parameters }] of Object.entries(kitchen.tools)) {
  show("h2", `${name}: ${description}`)
  show("pre", JSON.stringify(parameters, null, 2))
}
