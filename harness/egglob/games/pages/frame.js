// The message and the buttons.

const say = (text) => { byId("message").textContent = text; };

// A double click is one move, and not two.
const isSecondClick = (event) => event.detail > 0 && event.detail % 2 === 0;
const onClick = (target, action) => target.addEventListener("click", (event) => isSecondClick(event) || action(event));

// The button is easily hit by mistake, so say that nothing is lost, unless the browser refused to keep it.
const onNew = (deal) => onClick(byId("new"), () => {
  deal();
  if (location.search === address) byId("message").textContent ||= "Go Back for the last game.";
});
