// Vue-Multiselect, a Vue component: choosing with the mouse and the keyboard, and taking a choice back.
await tab.goto("/planner.html");

await tab.click("text/Choose plants");
await tab.click("[role=option] >> text/Sunflower");
await tab.waitForText("In this bed: Sunflower");

await tab.click(".multiselect__select");
await tab.type("#plants", "tom");
await tab.press("Enter");
await tab.waitForText("In this bed: Sunflower, Cherry tomato");

await tab.click('.multiselect__tag:has-text("Sunflower") .multiselect__tag-icon');
await tab.waitForText("In this bed: Cherry tomato");
