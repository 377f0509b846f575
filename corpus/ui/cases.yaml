# Model-written. A task and its html are all that the generator sees, so together they decide every scenario.
# Elements that get moved or added have no whitespace between them, so that where it ends up cannot decide a verdict.

# Classes and attributes

- id: toggle-self
  stratum: classes
  on: "#btn"
  task: Each click on the button gives it the class "active" if it lacks it, and takes the class away if it has it.
  html: <button id="btn" class="chip">Bold</button><button id="other" class="chip">Italic</button>
  reference: on click toggle .active on me
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }, { click: "#other" }, { click: "#btn" }, { wait: 2000 }]
    - steps: [{ dispatch: mouseenter, on: "#btn" }, { click: "#btn" }]
    - html: <button id="btn" class="chip active">Bold</button><button id="other" class="chip active">Italic</button>
      steps: [{ click: "#btn" }]

- id: select-card
  stratum: classes
  on: "#btn"
  task: A click on the button gives the class "selected" to the nearest card that contains it. Further clicks leave it so.
  html: |
    <div class="card" id="plans"><div class="card" id="free">Free</div><div class="card" id="pro"><p><button id="btn">Choose</button></p></div></div>
  reference: on click add .selected to closest .card
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }, { wait: 2000 }]

- id: clear-highlights
  stratum: classes
  on: "#btn"
  task: A click on the button takes the class "active" from every element inside the results box, but not from the box itself.
  html: |
    <div id="nav" class="active">Search</div>
    <div id="results" class="active"><div class="hit active">One</div><div class="hit">Two <b class="active">new</b></div></div>
    <button id="btn">Clear</button>
  reference: "on click remove .active from <.active/> in #results"
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]

- id: warn-if-dirty
  stratum: classes
  on: "#btn"
  task: On a click, if the editor has the class "dirty", give the notice the class "visible". Otherwise do nothing.
  html: <div id="editor" class="dirty">Draft</div><p id="notice">Unsaved changes</p><button id="btn">Close</button>
  reference: "on click if #editor matches .dirty add .visible to #notice end"
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]
    - html: <div id="editor" class="not-dirty">Draft</div><p id="notice" class="dirty">Unsaved changes</p><button id="btn">Close</button>
      steps: [{ click: "#btn" }]
    - html: <div id="editor">Draft</div><p id="notice" class="visible">Unsaved changes</p><button id="btn">Close</button>
      steps: [{ click: "#btn" }]

- id: swap-theme
  stratum: classes
  on: "#btn"
  task: >-
    The element #page always has exactly one of the classes "light" and "dark". Each click replaces it with the other.
  html: <main id="page" class="wide light"><aside class="dark">Ad</aside><button id="btn">Theme</button></main>
  reference: "on click toggle between .light and .dark on #page"
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]
    - html: <main id="page" class="wide dark"><aside class="light">Ad</aside><button id="btn">Theme</button></main>
      steps: [{ click: "#btn" }]

- id: take-tab
  stratum: classes
  on: "#btn"
  task: A click on the Reviews tab makes it the only tab in its own bar with the class "current". The other bar stays as it is.
  html: |
    <nav id="top"><button class="tab current">Shop</button><button class="tab">Blog</button></nav>
    <nav id="bar"><button id="details" class="tab current">Details</button><button id="btn" class="tab">Reviews</button></nav>
  reference: "on click take .current from <.tab/> in #bar"
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]

- id: hover-tip
  stratum: classes
  on: "#btn"
  task: The tip gets the class "shown" on the button's mouseenter event and loses it on mouseleave. Clicks do nothing.
  html: <button id="btn">?</button><span id="tip" class="tip">Help</span><span class="tip">Other</span>
  reference: "on mouseenter add .shown to #tip end on mouseleave remove .shown from #tip end"
  scenarios:
    - steps: [{ dispatch: mouseenter, on: "#btn" }, { dispatch: mouseleave, on: "#btn" }, { dispatch: mouseenter, on: "#btn" }]
    - steps: [{ dispatch: mouseleave, on: "#btn" }, { dispatch: click, on: "#btn" }]

- id: disclosure
  stratum: classes
  on: "#btn"
  task: >-
    Each click opens the panel if it is closed and closes it if it is open. Open means that the panel has no hidden
    attribute and the button's aria-expanded is "true"; closed, that it has the attribute and aria-expanded is "false".
  html: <button id="btn" aria-expanded="false">More</button><div id="panel" hidden>Text</div><div id="extra" hidden>Extra</div>
  reference: |
    on click
      if @aria-expanded is 'true' set @aria-expanded to 'false' then add @hidden to #panel
      else set @aria-expanded to 'true' then remove @hidden from #panel end
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }, { click: "#btn" }]
    - html: <button id="btn" aria-expanded="true">More</button><div id="panel">Text</div><div id="extra" hidden>Extra</div>
      steps: [{ click: "#btn" }]

- id: traffic-light
  stratum: classes
  on: "#btn"
  task: Each click advances the lamp's data-state attribute from "red" to "green", from "green" to "amber", or from "amber" to "red".
  html: <span id="lamp" data-state="red"></span><span id="spare" data-state="red"></span><button id="btn">Next</button>
  reference: |
    on click
      set following to {red: 'green', green: 'amber', amber: 'red'}
      set state to #lamp@data-state
      set #lamp@data-state to following[state]
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }, { click: "#btn" }, { click: "#btn" }]
    - html: <span id="lamp" data-state="amber"></span><span id="spare" data-state="red"></span><button id="btn">Next</button>
      steps: [{ click: "#btn" }]

- id: utility-classes
  stratum: classes
  on: "#btn"
  task: Each click toggles each of the two classes "md:w-1/2" and "p-0.5" on the box, independently of the other.
  html: <div id="box" class="p-0">Box</div><button id="btn">Resize</button>
  reference: "on click call #box.classList.toggle('md:w-1/2') then call #box.classList.toggle('p-0.5')"
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]
    - html: <div id="box" class="p-0.5">Box</div><button id="btn">Resize</button>
      steps: [{ click: "#btn" }]

- id: class-from-data
  stratum: classes
  on: "#swatches"
  task: >-
    A click on a swatch button takes from the preview every class that starts with "tone-" and gives it "tone-" followed
    by the button's data-tone. The preview keeps its other classes. Other clicks do nothing.
  html: |
    <div id="swatches"><span id="label">Tone</span><button id="warm" data-tone="warm">Warm</button><button id="cool" data-tone="cool"><i id="icon">*</i> Cool</button></div>
    <div id="preview" class="tone-plain tone-faded duotone-off big">Aa</div>
  reference: |
    on click
      set swatch to target.closest('button')
      if no swatch exit end
      for name in #preview.className.split(' ')
        if name.startsWith('tone-') call #preview.classList.remove(name) end
      end
      call #preview.classList.add('tone-' + swatch.dataset.tone)
  scenarios:
    - steps: [{ click: "#label" }, { click: "#warm" }, { click: "#icon" }, { click: "#cool" }]

- id: outer-group
  stratum: classes
  on: "#inner"
  task: >-
    A click on the inner group toggles the class "open" on the nearest other element of class "group" that contains it,
    and on nothing else.
  html: |
    <div id="root" class="group"><div id="outer" class="group"><section><div id="inner" class="group">Inner</div></section></div></div>
  reference: on click toggle .open on the closest parent .group
  scenarios:
    - steps: [{ click: "#inner" }, { click: "#inner" }]

# Text and numbers

- id: set-status
  stratum: text
  on: "#btn"
  task: A click on the button replaces the whole content of the status line with the text "Saved".
  html: <p id="status">Not <b>yet</b> saved</p><p class="status">Online</p><button id="btn">Save</button>
  reference: "on click put 'Saved' into #status"
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }, { wait: 2000 }]

- id: counter
  stratum: text
  on: "#btn"
  task: >-
    Each click adds one to the whole number shown in #count.
  html: <span id="count">0</span> of <span id="goal">20</span><button id="btn">+</button>
  reference: "on click put (#count.textContent as Int) + 1 into #count"
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]
    - html: <span id="count">9</span> of <span id="goal">20</span><button id="btn">+</button>
      steps: [{ click: "#btn" }, { click: "#btn" }]

- id: follow-label
  stratum: text
  on: "#btn"
  task: Each click changes the button's text from "Follow" to "Following", or back.
  html: <button id="btn">Follow</button><button id="other">Follow</button>
  reference: on click if my textContent is 'Follow' put 'Following' into me else put 'Follow' into me end
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]
    - html: <button id="btn">Following</button><button id="other">Follow</button>
      steps: [{ click: "#btn" }]

- id: capped-step
  stratum: text
  on: "#btn"
  task: >-
    Each click raises the number in #level by the button's data-step, but never above its data-max. When the number has
    reached the maximum, the button becomes disabled.
  html: <span id="level">4</span><button id="btn" data-step="5" data-max="12">Up</button>
  reference: |
    on click
      set limit to @data-max as Int
      set level to Math.min(limit, (#level.textContent as Int) + (@data-step as Int))
      put level into #level
      if level is limit add @disabled to me end
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]
    - html: <span id="level">80</span><button id="btn" data-step="10" data-max="100">Up</button>
      steps: [{ click: "#btn" }, { click: "#btn" }]

- id: like-count
  stratum: text
  on: "#btn"
  task: >-
    Each click toggles the class "liked" on the button. The count in #likes goes up by one when the class is added and
    down by one when it is removed. It reads "1 like" for one and otherwise as in "0 likes" or "2 likes".
  html: <button id="btn">Like</button><span id="likes">0 likes</span><span id="shares">3 shares</span>
  reference: |
    on click
      toggle .liked on me
      set n to parseInt(#likes.textContent)
      if I match .liked increment n else decrement n end
      if n is 1 put '1 like' into #likes else put `${n} likes` into #likes end
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]
    - html: <button id="btn" class="liked">Like</button><span id="likes">2 likes</span><span id="shares">3 shares</span>
      steps: [{ click: "#btn" }, { click: "#btn" }]

- id: order-total
  stratum: text
  on: "#btn"
  task: >-
    On a click, multiply the price by the quantity, add the shipping, and show the result in #total after a dollar sign
    with exactly two decimals, as in "$7.50". An empty field counts as zero.
  html: <input id="price" value="2.5"><input id="qty" value="3"><input id="ship" value="4"><p id="total"></p><button id="btn">Total</button>
  reference: |
    on click
      set sum to (Number(#price.value) * Number(#qty.value)) + Number(#ship.value)
      put '$' + sum.toFixed(2) into #total
  scenarios:
    - steps: [{ click: "#btn" }, { fill: "#ship", value: "" }, { click: "#btn" }, { fill: "#price", value: "0.1" }, { click: "#btn" }]

- id: echo-literal
  stratum: text
  on: "#name"
  task: >-
    As the user types, the greeting reads "Hello, NAME!", where NAME is what was typed without surrounding spaces, shown
    character for character even if it looks like markup. With nothing but spaces typed, NAME is "stranger".
  html: <input id="name"><p id="greeting">Hello, stranger!</p>
  reference: |
    on input
      set who to my value.trim()
      if who is '' set who to 'stranger' end
      set #greeting.textContent to `Hello, ${who}!`
  scenarios:
    - steps: [{ fill: "#name", value: " Ada " }, { fill: "#name", value: "<b>A</b> &amp; B" }, { fill: "#name", value: "  " }, { fill: "#name", value: "0" }]

- id: word-count
  stratum: text
  on: "#note"
  task: >-
    As the user types, #words shows the number of words in the note, as a bare number. Words are separated by any run of
    spaces or line breaks; a blank note has none.
  html: <textarea id="note"></textarea><span id="words">0</span><span id="chars">0</span>
  reference: |
    on input
      make a RegExp from '\\S+', 'g' called word
      set found to my value.match(word)
      if found put found.length into #words else put '0' into #words end
  scenarios:
    - steps: [{ fill: "#note", value: one two }, { fill: "#note", value: "  one   two\nthree " }, { fill: "#note", value: " \n " }, { fill: "#note", value: "" }]

- id: slug
  stratum: text
  on: "#title"
  task: >-
    As the user types, set the slug field's value to the title in lower case, with each run of characters other than a-z
    and 0-9 replaced by one hyphen, and with no hyphen at either end.
  html: <input id="title"><input id="slug"><input id="author" value="Editor">
  reference: |
    on input
      make a RegExp from '[^a-z0-9]+', 'g' called gaps
      set #slug.value to my value.toLowerCase().replace(gaps, ' ').trim().replaceAll(' ', '-')
  scenarios:
    - steps: [{ fill: "#title", value: Hello World }, { fill: "#title", value: " -- 10 Tips, & More! " }, { fill: "#title", value: "?!" }]

- id: clock-format
  stratum: text
  on: "#btn"
  task: >-
    On a click, show the whole number of seconds in the field in #clock as minutes, a colon and two-digit seconds: 65
    gives "1:05" and 3600 gives "60:00".
  html: <input id="seconds" value="65"><span id="clock"></span><button id="btn">Show</button>
  reference: |
    on click
      set total to #seconds.value as Int
      set rest to (total mod 60) as String
      put Math.floor(total / 60) + ':' + rest.padStart(2, '0') into #clock
  scenarios:
    - steps: [{ click: "#btn" }, { fill: "#seconds", value: "59" }, { click: "#btn" }, { fill: "#seconds", value: "3600" }, { click: "#btn" }, { fill: "#seconds", value: "0" }, { click: "#btn" }]

- id: swap-values
  stratum: text
  on: "#btn"
  task: Each click exchanges the current values of the From and To fields.
  html: <input id="from" value="Oslo"><input id="to" value="Rome"><input id="via" value="Bern"><button id="btn">Swap</button>
  reference: "on click set held to #from.value then set #from.value to #to.value then set #to.value to held"
  scenarios:
    - steps: [{ click: "#btn" }, { fill: "#to", value: "" }, { click: "#btn" }]

- id: progress-width
  stratum: text
  on: "#btn"
  task: >-
    Each click adds 30 to the bar's aria-valuenow, up to at most 100, and sets the bar's inline width to that many percent.
  html: <div id="track"><div id="bar" aria-valuenow="20" style="width:20%;height:4px"></div></div><button id="btn">Go</button>
  reference: |
    on click
      set done to Math.min(100, Number(#bar.getAttribute('aria-valuenow')) + 30)
      set #bar@aria-valuenow to done
      set #bar.style.width to done + '%'
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }, { click: "#btn" }, { click: "#btn" }]

# Forms

- id: clear-search
  stratum: forms
  on: "#btn"
  task: A click on the button empties the search field, moves the focus to it and takes the class "filtered" from the results.
  html: <input id="search" value="lamp"><input id="city" value="Oslo"><button id="btn">Clear</button><div id="results" class="filtered">2 hits</div>
  reference: "on click set #search.value to '' then call #search.focus() then remove .filtered from #results"
  scenarios:
    - steps: [{ click: "#btn" }, { fill: "#search", value: desk }, { click: "#btn" }]

- id: accept-terms
  stratum: forms
  on: "#terms"
  task: Whenever the terms box is ticked or unticked, the Continue button is enabled if it is now ticked and disabled if not.
  html: <input id="terms" type="checkbox"><input id="news" type="checkbox"><button id="go" disabled>Continue</button><button id="skip" disabled>Skip</button>
  reference: "on change set #go.disabled to not my checked"
  scenarios:
    - steps: [{ click: "#terms" }, { click: "#news" }, { click: "#terms" }]
    - html: <input id="terms" type="checkbox" checked><input id="news" type="checkbox"><button id="go" disabled>Continue</button><button id="skip" disabled>Skip</button>
      steps: [{ click: "#terms" }, { click: "#terms" }]

- id: show-password
  stratum: forms
  on: "#btn"
  task: >-
    Each click switches the field #pass between the types "password" and "text". The button then reads "Hide" if the type
    is "text", and "Show" otherwise.
  html: <input id="pass" type="password" value="abc"><input id="pin" type="password"><button id="btn">Show</button>
  reference: |
    on click
      if #pass@type is 'password' set #pass@type to 'text' then put 'Hide' into me
      else set #pass@type to 'password' then put 'Show' into me end
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]

- id: characters-left
  stratum: forms
  on: "#bio"
  task: >-
    As the user types, #left shows 10 minus the length of the text, which may be negative, and has the class "over"
    exactly when that number is below zero.
  html: <textarea id="bio"></textarea><span id="left">10</span>
  reference: |
    on input
      set room to 10 - my value.length
      put room into #left
      if room < 0 add .over to #left else remove .over from #left end
  scenarios:
    - steps: [{ fill: "#bio", value: abc }, { fill: "#bio", value: abcdefghij }, { fill: "#bio", value: abcdefghijkl }, { fill: "#bio", value: "" }]

- id: select-all
  stratum: forms
  on: "#all"
  task: >-
    When the "all" box is ticked or unticked, every checkbox in #rows that is not disabled takes the same state.
    Disabled ones keep theirs.
  html: |
    <input id="all" type="checkbox"><input id="remember" type="checkbox">
    <div id="rows"><input id="a" type="checkbox"><input id="b" type="checkbox" checked><input type="checkbox" disabled><input type="checkbox" checked disabled></div>
  reference: "on change for box in <input/> in #rows if not box.disabled set box.checked to my checked end end"
  scenarios:
    - steps: [{ click: "#all" }, { click: "#all" }, { click: "#a" }, { click: "#all" }]

- id: partial-selection
  stratum: forms
  on: "#rows"
  task: >-
    Whenever a checkbox in #rows changes, #summary reads as in "2 of 3 selected", counting only the boxes in #rows, and
    the "all" box is ticked if every one of them is ticked and unticked otherwise.
  html: |
    <input id="all" type="checkbox"><input id="remember" type="checkbox" checked><p id="summary">1 of 3 selected</p>
    <div id="rows"><input id="a" type="checkbox" checked><input id="b" type="checkbox"><input id="c" type="checkbox"></div>
  reference: |
    on change
      set total to (<input/> in me).length
      set ticked to (<input:checked/> in me).length
      put `${ticked} of ${total} selected` into #summary
      set #all.checked to (ticked is total)
  scenarios:
    - steps: [{ click: "#b" }, { click: "#c" }, { click: "#a" }]
    - steps: [{ click: "#a" }]

- id: other-reason
  stratum: forms
  on: "#reason"
  task: >-
    When the choice changes to "other", remove the hidden attribute from the detail field. When it changes to anything
    else, give the field that attribute and empty its value.
  html: |
    <select id="reason"><option value="price">Price</option><option value="another">Another shop</option><option value="other">Something else</option></select>
    <input id="detail" hidden><input id="token" value="t1" hidden>
  reference: |
    on change
      if my value is 'other' remove @hidden from #detail
      else add @hidden to #detail then set #detail.value to '' end
  scenarios:
    - steps: [{ fill: "#reason", value: other }, { fill: "#detail", value: Too slow }, { fill: "#reason", value: another }, { fill: "#reason", value: price }]

- id: plan-price
  stratum: forms
  on: "#plans"
  task: >-
    When a plan is chosen, #price shows its data-price followed by " per month", and the label around the chosen radio
    button becomes the only label in #plans with the class "chosen".
  html: |
    <div id="plans"><label class="chosen"><input id="free" type="radio" name="plan" data-price="0" checked>Free</label><label><input id="pro" type="radio" name="plan" data-price="12">Pro</label></div>
    <label class="chosen"><input type="radio" name="pay" checked>Card</label><p id="price">0 per month</p>
  reference: |
    on change
      put target.dataset.price + ' per month' into #price
      take .chosen from <label/> in me for target.parentElement
  scenarios:
    - steps: [{ click: "#pro" }, { click: "#free" }]

- id: required-fields
  stratum: forms
  on: "#form"
  task: >-
    On submit, stop the browser from sending the form. Each of its fields of class "needed" that is empty or only spaces
    gets the class "invalid", and the others lose it. If any is invalid, focus the first such field and set the text of
    #message to "Missing: " and how many there are; otherwise set it to "Sent".
  html: |
    <input id="outside" class="needed">
    <form id="form"><input id="nick"><input id="name" class="needed"><input id="mail" class="needed"><button id="send">Send</button></form><p id="message"></p>
  reference: |
    on submit
      halt the event's default
      for field in <.needed/> in me
        if field.value.trim() is '' add .invalid to field else remove .invalid from field end
      end
      set bad to my querySelectorAll('.invalid')
      if bad.length is 0 put 'Sent' into #message
      else put 'Missing: ' + bad.length into #message then call bad[0].focus() end
  scenarios:
    - steps: [{ click: "#send" }, { fill: "#name", value: Ada }, { fill: "#mail", value: "  " }, { click: "#send" }, { fill: "#mail", value: a@b }, { click: "#send" }]

- id: passwords-match
  stratum: forms
  on: "#fields"
  task: >-
    Whenever the user types in either field, the text of #hint becomes empty if the second field is empty, "Match" if
    the two values are exactly the same, and "No match" otherwise. Save is enabled only in the "Match" state.
  html: <div id="fields"><input id="first"><input id="second"></div><p id="hint"></p><button id="save" disabled>Save</button>
  reference: |
    on input
      if #second.value is '' set hint to ''
      else if #first.value === #second.value set hint to 'Match'
      else set hint to 'No match' end
      set #hint.textContent to hint
      set #save.disabled to (hint is not 'Match')
  scenarios:
    - steps: [{ fill: "#first", value: abc }, { fill: "#second", value: ABC }, { fill: "#second", value: abc }, { fill: "#first", value: "" }, { fill: "#second", value: "" }]

- id: range-order
  stratum: forms
  on: "#btn"
  task: >-
    Both fields hold numbers, perhaps negative or with decimals. On a click, if the low one is greater than the high
    one, exchange their values exactly as typed. Otherwise do nothing.
  html: <input id="low" value="100"><input id="high" value="20"><button id="btn">Fix</button>
  reference: |
    on click
      set low to #low.value
      if (low as Float) > (#high.value as Float) set #low.value to #high.value then set #high.value to low end
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]
    - steps: [{ fill: "#low", value: "-1.20" }, { fill: "#high", value: "-1.5" }, { click: "#btn" }]

- id: card-groups
  stratum: forms
  on: "#card"
  task: >-
    As the user types, rewrite the field's value: keep only its digits, at most the first 12, in groups of four with one
    space between groups and none at the end.
  html: <input id="card"><input id="code" value="12345">
  reference: |
    on input
      set out to ''
      set n to 0
      for ch in my value.split('')
        if '0123456789'.includes(ch) and n < 12
          if n is 4 or n is 8 set out to out + ' ' end
          set out to out + ch
          increment n
        end
      end
      set my value to out
  scenarios:
    - steps: [{ fill: "#card", value: "0012-34x5" }, { fill: "#card", value: "12345678" }, { fill: "#card", value: "1111 2222 3333 4444" }, { fill: "#card", value: abc }]

- id: two-toppings
  stratum: forms
  on: "#toppings"
  task: >-
    After any change among the toppings, if two are ticked the unticked ones are disabled, and otherwise none is
    disabled. #order then lists the ticked toppings' values in page order, joined by ", ", or reads "Plain" if there are none.
  html: |
    <div id="toppings"><input id="ham" type="checkbox" value="ham"><input id="egg" type="checkbox" value="egg"><input id="leek" type="checkbox" value="leek"></div>
    <input id="deliver" type="checkbox" value="deliver" checked><p id="order">Plain</p>
  reference: |
    on change
      set names to []
      for box in <input/> in me if box.checked call names.push(box.value) end end
      for box in <input/> in me set box.disabled to (names.length is 2 and not box.checked) end
      if names.length is 0 put 'Plain' into #order else put names.join(', ') into #order end
  scenarios:
    - steps: [{ click: "#leek" }, { click: "#ham" }, { click: "#leek" }, { click: "#ham" }]

- id: dirty-field
  stratum: forms
  on: "#profile"
  task: >-
    When the user types in a field of the profile, that field has the class "changed" exactly when its value differs
    from the value that it had when the page loaded. Save is enabled exactly when some field of the profile has the class.
  html: |
    <div id="profile"><input id="name" value="Ada"><input id="zip" value="0150"><input id="note"></div>
    <input class="changed" value="x"><button id="save" disabled>Save</button>
  reference: |
    on input
      set original to target.getAttribute('value') or ''
      if target.value === original remove .changed from target else add .changed to target end
      set #save.disabled to ((<.changed/> in me).length is 0)
  scenarios:
    - steps: [{ fill: "#name", value: Eve }, { fill: "#zip", value: "150" }, { fill: "#name", value: Ada }, { fill: "#zip", value: "0150" }]
    - steps: [{ fill: "#note", value: hi }, { fill: "#note", value: "" }]

# Lists

- id: dismiss-row
  stratum: lists
  on: "#btn"
  task: A click on the button removes the list item that contains it from the page.
  html: <ul id="list"><li id="item">Milk</li><li>Eggs<span><button id="btn">x</button></span></li><li>Tea</li></ul>
  reference: on click remove closest <li/>
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 2000 }]

- id: append-numbered
  stratum: lists
  on: "#btn"
  task: >-
    Each click adds <li>Item N</li> at the end of #list, where N is the number of items that the list then has.
  html: <ul id="list"><li>Item 1</li></ul><ul id="done"><li>Old</li></ul><button id="btn">Add</button>
  reference: "on click put `<li>Item ${#list.children.length + 1}</li>` at end of #list"
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]
    - html: <ul id="list"></ul><ul id="done"><li>Old</li></ul><button id="btn">Add</button>
      steps: [{ click: "#btn" }]

- id: add-todo
  stratum: lists
  on: "#btn"
  task: >-
    On a click, take the field's text without surrounding spaces. If nothing is left, do nothing. Otherwise put a new
    <li class="todo"> first in the list, with that text shown character for character even if it looks like markup, and
    empty the field.
  html: <input id="entry"><button id="btn">Add</button><ul id="todos"><li class="todo">Sleep</li></ul>
  reference: |
    on click
      set words to #entry.value.trim()
      if words is '' exit end
      make an <li.todo/> called row
      set row.textContent to words
      put row at start of #todos
      set #entry.value to ''
  scenarios:
    - steps: [{ fill: "#entry", value: " Eat " }, { click: "#btn" }, { click: "#btn" }, { fill: "#entry", value: "<i>Run</i>" }, { click: "#btn" }]
    - steps: [{ fill: "#entry", value: "  " }, { click: "#btn" }]

- id: delegated-delete
  stratum: lists
  on: "#list"
  task: >-
    A click on a delete button, or on anything inside it, removes its list item, unless the item has the class "locked".
    Other clicks do nothing. When the last item has gone, remove the hidden attribute from #empty.
  html: |
    <ul id="list"><li><span id="text">A</span><button id="da" class="delete"><b id="icon">x</b></button></li><li class="locked">B<button id="db" class="delete">x</button></li></ul>
    <p id="empty" hidden>Nothing here</p>
  reference: |
    on click
      if no target.closest('.delete') exit end
      set row to target.closest('li')
      if row matches .locked exit end
      remove row
      if my children.length is 0 remove @hidden from #empty end
  scenarios:
    - steps: [{ click: "#text" }, { click: "#db" }, { click: "#icon" }]
    - html: <ul id="list"><li>A<button id="da" class="delete">x</button></li><li>B<button id="db" class="delete">x</button></li></ul><p id="empty" hidden>Nothing here</p>
      steps: [{ click: "#db" }, { click: "#da" }]

- id: filter-list
  stratum: lists
  on: "#query"
  task: >-
    As the user types, each item of #fruit has the hidden attribute exactly when its text does not contain the query,
    ignoring case. #found shows how many are not hidden, as a bare number.
  html: |
    <input id="query"><ul id="fruit"><li>Apple</li><li>Pineapple</li><li>Pear</li></ul><span id="found">3</span><ul id="veg"><li>Leek</li></ul>
  reference: |
    on input
      set n to 0
      for row in <li/> in #fruit
        if row.textContent.toLowerCase().includes(my value.toLowerCase()) remove @hidden from row then increment n
        else add @hidden to row end
      end
      put n into #found
  scenarios:
    - steps: [{ fill: "#query", value: APP }, { fill: "#query", value: "." }, { fill: "#query", value: pe }, { fill: "#query", value: "" }]

- id: move-up
  stratum: lists
  on: "#list"
  task: >-
    A click on an item's text moves that item one place up in the list. The first item stays where it is.
  html: <ol id="pinned"><li>Pinned</li></ol><ol id="list"><li id="a">A</li><li id="b">B</li><li id="c"><b id="bold">C</b></li></ol>
  reference: |
    on click
      set row to target.closest('li')
      if row and row.previousElementSibling put row before row.previousElementSibling end
  scenarios:
    - steps: [{ click: "#a" }, { click: "#bold" }, { click: "#bold" }, { click: "#bold" }, { click: "#b" }]

- id: sort-scores
  stratum: lists
  on: "#btn"
  task: >-
    A click reorders the items of #scores by their numeric data-score, highest first. Items with equal scores keep their order.
  html: |
    <ul id="scores"><li data-score="9">Ash</li><li data-score="100">Elm</li><li data-score="-3">Fir</li><li data-score="9">Yew</li><li data-score="20">Oak</li></ul>
    <ul id="old"><li data-score="50">Bay</li></ul><button id="btn">Sort</button>
  reference: |
    on click
      set rows to Array.from(#scores.children)
      call rows.sort(\ a, b -> b.dataset.score - a.dataset.score)
      for row in rows put row at end of #scores end
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]

- id: reverse-list
  stratum: lists
  on: "#btn"
  task: >-
    Each click reverses the order of the direct items of #steps. A nested list moves with its item and keeps its own order.
  html: <ol id="steps"><li>Wash</li><li>Cut<ul><li>Leek</li><li>Kale</li></ul></li><li>Boil</li><li>Serve</li></ol><button id="btn">Reverse</button>
  reference: "on click for row in Array.from(#steps.children) put row at start of #steps end"
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]

- id: archive-done
  stratum: lists
  on: "#btn"
  task: >-
    A click moves every item of #open that has the class "done" to the end of #archive, in order, and takes that class
    from the moved items only. The button then reads "Moved N", with the number that this click moved.
  html: |
    <ul id="open"><li class="done">A</li><li class="done urgent">B</li><li>C</li><li class="done">D</li></ul>
    <ul id="archive"><li class="done">Z</li></ul><button id="btn">Archive</button>
  reference: |
    on click
      set rows to #open.querySelectorAll('.done')
      for row in rows remove .done from row then put row at end of #archive end
      put 'Moved ' + rows.length into me
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]

- id: remove-duplicates
  stratum: lists
  on: "#btn"
  task: >-
    A click removes each item of #tags whose text, ignoring case, is the same as that of an earlier item of that list.
  html: <ul id="saved"><li>css</li></ul><ul id="tags"><li>Java</li><li>JAVA</li><li>java</li><li>javascript</li><li>css</li><li>script</li><li>CSS</li></ul><button id="btn">Tidy</button>
  reference: |
    on click
      set seen to []
      for row in Array.from(#tags.children)
        set word to row.textContent.toLowerCase()
        if seen.includes(word) remove row else call seen.push(word) end
      end
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]

- id: cart-lines
  stratum: lists
  on: "#cart"
  task: >-
    When the user types a quantity, that line's .sum shows its data-price times the quantity, and #total shows the sum
    of all the cart's lines, both with exactly two decimals and no currency sign. An empty quantity counts as zero.
  html: |
    <ul id="cart"><li data-price="1.10"><input id="qa" value="1"><span class="sum">1.10</span></li><li data-price="20"><input id="qb" value="2"><span class="sum">40.00</span></li></ul>
    <p id="total">41.10</p><ul id="later"><li data-price="5"><input value="1"><span class="sum">5.00</span></li></ul>
  reference: |
    on input
      set total to 0
      for row in <li/> in me
        set cost to Number(row.dataset.price) * Number(row.querySelector('input').value)
        put cost.toFixed(2) into row.querySelector('.sum')
        set total to total + cost
      end
      put total.toFixed(2) into #total
  scenarios:
    - steps: [{ fill: "#qa", value: "3" }, { fill: "#qb", value: "" }, { fill: "#qa", value: "0" }]

- id: show-more
  stratum: lists
  on: "#btn"
  task: >-
    Each click removes the hidden attribute from the first two items of #feed that still have it, or from the one that
    is left. Once no item of the feed is hidden, the button gets the hidden attribute, in the same click.
  html: |
    <ul id="drafts"><li hidden>Draft</li></ul>
    <ul id="feed"><li>1</li><li hidden>2</li><li hidden>3</li><li hidden>4</li></ul><button id="btn">More</button>
  reference: |
    on click
      for row in Array.from(#feed.querySelectorAll('[hidden]')).slice(0, 2) remove @hidden from row end
      if no #feed.querySelector('[hidden]') add @hidden to me end
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }]
    - html: <ul id="drafts"><li hidden>Draft</li></ul><ul id="feed"><li hidden>1</li><li>2</li><li hidden>3</li></ul><button id="btn">More</button>
      steps: [{ click: "#btn" }]

- id: star-rating
  stratum: lists
  on: "#stars"
  task: >-
    A click on the Nth star gives the class "lit" to the first N stars, takes it from the rest and sets data-rating on
    #stars to N. If the rating is already N, the click instead unlights every star and sets the rating to 0.
  html: |
    <div id="average"><span class="star lit">*</span></div>
    <div id="stars" data-rating="1"><span id="s1" class="star lit">*</span><span id="s2" class="star">*</span><span id="s3" class="star">*</span><span id="s4" class="star">*</span></div>
  reference: |
    on click
      set stars to Array.from(my children)
      set n to stars.indexOf(target) + 1
      if n is 0 exit end
      if n is (@data-rating as Int) set n to 0 end
      set @data-rating to n
      for star in stars index i
        if i < n add .lit to star else remove .lit from star end
      end
  scenarios:
    - steps: [{ click: "#s3" }, { click: "#s2" }, { click: "#s2" }, { click: "#s4" }]
    - steps: [{ click: "#s1" }]

- id: undo-stack
  stratum: lists
  on: "#app"
  task: >-
    A click on an item of the list removes it from the page. A click on Undo puts the most recently removed item back at
    the position that it had, and can be repeated for earlier removals. With nothing to undo it does nothing.
  html: <div id="app"><ul id="list"><li id="a">A</li><li id="b" class="urgent">B</li><li id="c">C</li></ul><button id="undo">Undo</button></div>
  reference: |
    init set :removed to [] end
    on click
      if target matches <li/>
        call :removed.push([target, target.nextSibling])
        remove target
      else if target.id is 'undo' and :removed.length > 0
        set entry to :removed.pop()
        call #list.insertBefore(entry[0], entry[1])
      end
  scenarios:
    - steps: [{ click: "#undo" }, { click: "#b" }, { click: "#c" }, { click: "#a" }, { click: "#undo" }, { click: "#undo" }, { click: "#undo" }, { click: "#undo" }]
    - steps: [{ click: "#b" }, { click: "#undo" }, { click: "#b" }]

# Keys and events

- id: escape-closes
  stratum: events
  on: "#modal"
  task: When the Escape key goes down anywhere on the page, the modal loses the class "open". Other keys do nothing.
  html: <input id="outside"><div id="modal" class="open"><input id="inside"></div><div id="drawer" class="open">Menu</div>
  reference: on keydown[key is 'Escape'] from window remove .open from me
  scenarios:
    - steps: [{ press: Enter, on: "#outside" }, { press: Escape, on: "#outside" }, { press: Escape, on: "#outside" }]
    - steps: [{ press: Escape, on: "#inside" }]

- id: click-away
  stratum: events
  on: "#menu"
  task: >-
    A click on the opener toggles the class "open" on the menu. A click anywhere else outside the menu takes the class
    away. A click inside the menu changes nothing.
  html: <button id="opener"><b id="icon">=</b> Menu</button><div id="menu"><p id="entry">Profile</p></div><p id="page" class="open">Page</p>
  reference: |
    on click from elsewhere
      if target.closest('#opener') toggle .open on me else remove .open from me end
  scenarios:
    - steps: [{ click: "#opener" }, { click: "#entry" }, { click: "#page" }, { click: "#page" }, { click: "#icon" }, { click: "#opener" }]

- id: backdrop-only
  stratum: events
  on: "#backdrop"
  task: >-
    A click on the backdrop itself, or on the Close button, gives the backdrop the hidden attribute. Other clicks inside
    the sheet do nothing.
  html: <div id="backdrop">Backdrop<div id="sheet"><p id="text">Terms</p><button id="print">Print</button><button id="close">Close</button></div></div>
  reference: on click if target is me or target.id is 'close' add @hidden to me end
  scenarios:
    - steps: [{ click: "#text" }, { click: "#print" }, { click: "#close" }]
    - steps: [{ dispatch: click, on: "#backdrop" }]

- id: first-click-only
  stratum: events
  on: "#btn"
  task: The first click adds <li>Welcome</li> at the end of the log. Later clicks do nothing.
  html: <button id="btn">Start</button><ul id="log"><li>Ready</li></ul>
  reference: "on click 1 put '<li>Welcome</li>' at end of #log"
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }, { click: "#btn" }]

- id: every-third
  stratum: events
  on: "#btn"
  task: After the third, sixth, ninth click and so on, the card has the class "bonus". After any other click it does not.
  html: <div id="card">Stamps</div><button id="btn">Stamp</button>
  reference: "on click increment :n then if (:n mod 3) is 0 add .bonus to #card else remove .bonus from #card end"
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }, { click: "#btn" }, { click: "#btn" }, { click: "#btn" }, { click: "#btn" }]

- id: namespaced-event
  stratum: events
  on: "#badge"
  task: >-
    Each time an event named "cart:item-added" is fired on the shop element, add one to the number in the badge. Each
    time "cart:cleared" is fired on it, show 0. The same events on the wishlist do nothing.
  html: <span id="badge">2</span><div id="shop">Shop</div><div id="wishlist">Wishlist</div>
  reference: |
    on "cart:item-added" from #shop put (my textContent as Int) + 1 into me end
    on "cart:cleared" from #shop put '0' into me end
  scenarios:
    - steps: [{ dispatch: "cart:item-added", on: "#shop" }, { dispatch: "cart:item-added", on: "#wishlist" }, { dispatch: "cart:cleared", on: "#shop" }, { dispatch: "cart:item-added", on: "#shop" }]

- id: arrow-options
  stratum: events
  on: "#combo"
  task: >-
    In the field, ArrowDown moves the class "active" to the next item of #options and ArrowUp to the previous one, both
    wrapping round and skipping items of class "off". If none is active, ArrowDown picks the first item that is not
    off, and ArrowUp the last. Other keys do nothing.
  html: |
    <input id="combo"><ul id="options"><li class="off">A</li><li>B</li><li class="off">C</li><li>D</li><li>E</li></ul>
    <ul id="recent"><li class="active">Z</li></ul>
  reference: |
    on keydown[key is 'ArrowDown' or key is 'ArrowUp']
      set rows to Array.from(#options.querySelectorAll('li:not(.off)'))
      set i to rows.indexOf(#options.querySelector('.active'))
      if event.key is 'ArrowDown' set i to (i + 1) mod rows.length
      else if i <= 0 set i to rows.length - 1
      else decrement i end
      remove .active from rows
      add .active to rows[i]
  scenarios:
    - steps: [{ press: ArrowDown, on: "#combo" }, { press: ArrowDown, on: "#combo" }, { press: ArrowLeft, on: "#combo" }, { press: ArrowDown, on: "#combo" }, { press: ArrowDown, on: "#combo" }, { press: ArrowUp, on: "#combo" }]
    - steps: [{ press: ArrowUp, on: "#combo" }, { press: ArrowUp, on: "#combo" }, { press: ArrowUp, on: "#combo" }]

- id: tag-input
  stratum: events
  on: "#entry"
  task: >-
    When Enter goes down in a field that is not empty, add <li>VALUE</li> at the end of #tags unless a tag there has
    exactly that text, and empty the field either way. When Backspace goes down in an empty field, remove the last tag, if any.
  html: <ul id="tags"><li>redwood</li></ul><input id="entry"><ul id="suggested"><li>red</li></ul>
  reference: |
    on keydown[key is 'Enter']
      if my value is '' exit end
      set names to Array.from(#tags.children).map(\ tag -> tag.textContent)
      if not names.includes(my value) put `<li>${my value}</li>` at end of #tags end
      set my value to ''
    on keydown[key is 'Backspace']
      if my value is '' and #tags.lastElementChild remove #tags.lastElementChild end
  scenarios:
    - steps: [{ fill: "#entry", value: red }, { press: Enter, on: "#entry" }, { press: Enter, on: "#entry" }, { fill: "#entry", value: red }, { press: Enter, on: "#entry" }]
    - steps: [{ press: Backspace, on: "#entry" }, { press: Backspace, on: "#entry" }]
    - steps: [{ fill: "#entry", value: oak }, { press: Backspace, on: "#entry" }]

- id: tab-keys
  stratum: events
  on: "#tabs"
  task: >-
    When ArrowRight or ArrowLeft goes down on a tab, select the next or previous tab, wrapping round. The selected tab
    gets the focus and aria-selected "true", and the others "false". The panel whose id is its aria-controls loses the
    hidden attribute, and the other tabs' panels have it.
  html: |
    <div id="tabs"><button id="t1" aria-controls="one" aria-selected="true">1</button><button id="t2" aria-controls="two" aria-selected="false">2</button><button id="t3" aria-controls="three" aria-selected="false">3</button></div>
    <section id="three" hidden>C</section><section id="one">A</section><section id="two" hidden>B</section><section id="footer">F</section>
  reference: |
    on keydown[key is 'ArrowRight' or key is 'ArrowLeft']
      if event.key is 'ArrowRight' set chosen to target.nextElementSibling or my firstElementChild
      else set chosen to target.previousElementSibling or my lastElementChild end
      for tab in <button/> in me
        set panel to document.getElementById(tab.getAttribute('aria-controls'))
        if tab is chosen set tab@aria-selected to 'true' then remove @hidden from panel
        else set tab@aria-selected to 'false' then add @hidden to panel end
      end
      call chosen.focus()
  scenarios:
    - steps: [{ press: ArrowRight, on: "#t1" }, { press: ArrowRight, on: "#t2" }, { press: ArrowRight, on: "#t3" }, { press: ArrowLeft, on: "#t1" }, { press: Escape, on: "#t3" }]

- id: key-sequence
  stratum: events
  on: "#pad"
  task: >-
    Whenever a key goes down in the field and the last three keys pressed there were ArrowUp, ArrowUp and ArrowDown, in
    that order, add one to the number in #wins.
  html: <input id="pad"><span id="wins">0</span>
  reference: |
    on keydown
      if :older is 'ArrowUp' and :newer is 'ArrowUp' and event.key is 'ArrowDown'
        put (#wins.textContent as Int) + 1 into #wins
      end
      set :older to :newer
      set :newer to event.key
  scenarios:
    - steps: [{ press: ArrowUp, on: "#pad" }, { press: ArrowUp, on: "#pad" }, { press: ArrowUp, on: "#pad" }, { press: ArrowDown, on: "#pad" }, { press: ArrowDown, on: "#pad" }]
    - steps: [{ press: ArrowUp, on: "#pad" }, { press: ArrowUp, on: "#pad" }, { press: ArrowLeft, on: "#pad" }, { press: ArrowDown, on: "#pad" }]

- id: accordion
  stratum: events
  on: "#faq"
  task: >-
    A click on a heading of the FAQ, or on anything inside one, toggles the class "open" on its section and takes that
    class from the FAQ's other sections. Other clicks do nothing.
  html: |
    <div id="faq"><section class="open"><h3 id="h1">Cost</h3><p id="p1">Free</p></section><section><h3 id="h2"><em id="em">Time</em></h3><p>A day</p></section></div>
    <section class="open"><h3>Contact</h3></section>
  reference: |
    on click
      if no target.closest('h3') exit end
      set chosen to target.closest('section')
      for part in <section/> in me
        if part is chosen toggle .open on part else remove .open from part end
      end
  scenarios:
    - steps: [{ click: "#p1" }, { click: "#em" }, { click: "#em" }, { click: "#h1" }]

# Timing

- id: late-dismiss
  stratum: timing
  on: "#btn"
  task: A click gives the toast the class "leaving" at once, and removes the toast from the page 500 ms later.
  html: <div id="toast" class="toast">Saved</div><div class="toast">Synced</div><button id="btn">Dismiss</button>
  reference: "on click add .leaving to #toast then wait 500ms then remove #toast"
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 400 }, { wait: 200 }, { wait: 2000 }]

- id: busy-button
  stratum: timing
  on: "#btn"
  task: A click disables the button and sets its text to "Saving". One second later it is enabled again, with the text that it had before.
  html: <button id="btn">Save</button><button id="cancel">Cancel</button>
  reference: |
    on click
      set label to my textContent
      add @disabled to me then put 'Saving' into me
      wait 1s
      remove @disabled from me then put label into me
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 900 }, { wait: 200 }, { click: "#btn" }, { wait: 1100 }]
    - html: <button id="btn">Save draft</button><button id="cancel">Cancel</button>
      steps: [{ click: "#btn" }, { wait: 1100 }]

- id: debounced-search
  stratum: timing
  on: "#query"
  task: >-
    Once the user has typed and then paused for 300 ms, add <li>VALUE</li>, with the field's value, at the end of #searches.
  html: <input id="query"><ul id="searches"></ul>
  reference: "on input debounced at 300ms put `<li>${my value}</li>` at end of #searches"
  scenarios:
    - steps: [{ fill: "#query", value: l }, { wait: 200 }, { fill: "#query", value: la }, { wait: 200 }, { wait: 200 }, { fill: "#query", value: lamp }, { wait: 1000 }]

- id: cooldown
  stratum: timing
  on: "#btn"
  task: >-
    A click adds one to the number in #shots at once. Clicks during the second after a counted click are ignored
    altogether: they are not counted later and do not lengthen the pause.
  html: <button id="btn">Fire</button><span id="shots">0</span>
  reference: "on click queue none put (#shots.textContent as Int) + 1 into #shots then wait 1s"
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 600 }, { click: "#btn" }, { wait: 600 }, { click: "#btn" }, { click: "#btn" }, { wait: 2500 }]

- id: copied-restart
  stratum: timing
  on: "#btn"
  task: >-
    A click gives the note the class "shown" at once. The note loses it one second after the most recent click, so a
    click while it is shown starts the second afresh.
  html: <button id="btn">Copy</button><span id="note">Copied</span>
  reference: "on click add .shown to #note end on click debounced at 1s remove .shown from #note"
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 900 }, { wait: 200 }]
    - steps: [{ click: "#btn" }, { wait: 600 }, { click: "#btn" }, { wait: 600 }, { wait: 300 }, { wait: 200 }, { wait: 2000 }]

- id: overlapping-toasts
  stratum: timing
  on: "#btn"
  task: >-
    Every click at once adds <li>Toast N</li> at the end of #toasts, where N counts the clicks from 1. Each toast is
    removed one second after its own click, however many are showing.
  html: <button id="btn">Notify</button><ul id="toasts"><li>Pinned</li></ul>
  reference: |
    on every click
      increment :n
      make an <li/> called toast
      put 'Toast ' + :n into toast
      put toast at end of #toasts
      wait 1s
      remove toast
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 400 }, { click: "#btn" }, { click: "#btn" }, { wait: 800 }, { wait: 400 }, { click: "#btn" }, { wait: 1200 }]

- id: print-queue
  stratum: timing
  on: "#btn"
  task: >-
    Each click orders one job. Jobs run one after another, each taking 500 ms, and none is dropped. When a job ends, add
    one to the number in #printed.
  html: <button id="btn">Print</button><span id="printed">0</span>
  reference: "on click queue all wait 500ms then put (#printed.textContent as Int) + 1 into #printed"
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }, { click: "#btn" }, { click: "#btn" }, { wait: 250 }, { wait: 500 }, { wait: 500 }, { wait: 500 }, { wait: 2000 }]

- id: countdown
  stratum: timing
  on: "#btn"
  task: >-
    A click shows 3 in #timer at once, 2 a second later, then 1, and "Go" three seconds after the click. Clicks during
    the countdown are ignored altogether; a click after it starts a new one.
  html: <button id="btn">Start</button><span id="timer">Ready</span>
  reference: "on click queue none for n in [3, 2, 1] put n into #timer then wait 1s end then put 'Go' into #timer"
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 1500 }, { click: "#btn" }, { wait: 1000 }, { wait: 1000 }, { wait: 1000 }, { click: "#btn" }]

- id: confirm-twice
  stratum: timing
  on: "#btn"
  task: >-
    A click changes the button's text to "Sure?". A second click within two seconds removes the first item of #files
    and changes the text back to "Delete" at once. With no second click, it changes back after the two seconds. Either
    way, the next click starts over with its full two seconds.
  html: <ul id="files"><li>a.txt</li><li>b.txt</li><li>c.txt</li></ul><button id="btn">Delete</button>
  reference: |
    on every click
      increment :turn
      set mine to :turn
      if my textContent is 'Sure?' remove #files.firstElementChild then put 'Delete' into me then exit end
      put 'Sure?' into me
      wait 2s
      if mine is :turn put 'Delete' into me end
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 1800 }, { wait: 400 }, { click: "#btn" }]
    - steps: [{ click: "#btn" }, { wait: 1000 }, { click: "#btn" }, { wait: 500 }, { click: "#btn" }, { wait: 1000 }, { click: "#btn" }, { wait: 3000 }]

- id: long-press
  stratum: timing
  on: "#btn"
  task: >-
    The button gets the class "held" once 600 ms have passed since its latest mousedown event with no mouseup or
    mouseleave event on it in between. Either of those events also takes the class away.
  html: <button id="btn">Hold</button><button id="other" class="held">Other</button>
  reference: |
    on every mousedown
      increment :turn
      set mine to :turn
      wait 600ms
      if mine is :turn add .held to me end
    end
    on mouseup or mouseleave increment :turn then remove .held from me
  scenarios:
    - steps: [{ dispatch: mousedown, on: "#btn" }, { wait: 500 }, { wait: 200 }, { dispatch: mouseup, on: "#btn" }]
    - steps: [{ dispatch: mousedown, on: "#btn" }, { wait: 300 }, { dispatch: mouseleave, on: "#btn" }, { wait: 1000 }]
    - steps: [{ dispatch: mousedown, on: "#btn" }, { wait: 300 }, { dispatch: mouseup, on: "#btn" }, { dispatch: mousedown, on: "#btn" }, { wait: 450 }, { wait: 300 }]

- id: stopwatch
  stratum: timing
  on: "#btn"
  task: >-
    A click starts the stopwatch and sets the button's text to "Stop"; the next click stops it and sets the text to
    "Start", and so on. While it runs, the number in #elapsed goes up by one at each full second since the latest
    start. Part of a second is forgotten on stopping.
  html: <button id="btn">Start</button><span id="elapsed">0</span>
  reference: |
    on every click
      increment :turn
      set mine to :turn
      if my textContent is 'Stop' put 'Start' into me then exit end
      put 'Stop' into me
      repeat forever
        wait 1s
        if mine is not :turn exit end
        put (#elapsed.textContent as Int) + 1 into #elapsed
      end
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 2500 }, { click: "#btn" }, { wait: 2000 }]
    - steps: [{ click: "#btn" }, { wait: 600 }, { click: "#btn" }, { click: "#btn" }, { wait: 700 }, { wait: 600 }, { wait: 1000 }, { click: "#btn" }]

- id: autosave
  stratum: timing
  on: "#draft"
  task: >-
    Whenever the user types, #state reads "Editing" at once. After 500 ms with no typing it reads "Saving", and 500 ms
    after that "Saved". Typing at any point cancels the changes still to come and starts over.
  html: <textarea id="draft"></textarea><span id="state">Saved</span>
  reference: |
    on every input
      increment :turn
      set mine to :turn
      put 'Editing' into #state
      for label in ['Saving', 'Saved']
        wait 500ms
        if mine is :turn put label into #state end
      end
  scenarios:
    - steps: [{ fill: "#draft", value: a }, { wait: 300 }, { fill: "#draft", value: ab }, { wait: 300 }, { wait: 400 }, { wait: 500 }]
    - steps: [{ fill: "#draft", value: a }, { wait: 750 }, { fill: "#draft", value: ab }, { wait: 400 }, { wait: 250 }, { wait: 500 }]

# Long programs, and places where hyperscript differs from what its syntax suggests

- id: lookup-deadline
  stratum: hard
  on: "#btn"
  task: >-
    The page's function lookup is asynchronous: it gives a promise. A click calls it once with the value of #query and
    shows "Loading" in #out. If the promise settles within one second of the click, #out shows its value as plain text
    at that moment, or "Failed: " and the error's message. Otherwise #out shows "Timed out" when the second is up, and
    the late outcome is ignored. A new click takes effect at once, and nothing from an earlier click changes #out after
    it.
  html: |
    <main _="
    def lookup(name)
      call #calls.append(name + ';')
      wait (name.length * 150) ms
      if name contains 'x' throw Error('no ' + name) end
      return '<' + name + '>'
    end
    ">
    <input id="query" value="oak"><button id="btn">Look up</button><p id="out"></p><p id="calls"></p>
    </main>
  reference: |
    def finish(mine, txt)
      if mine is :turn
        increment :turn
        set #out's textContent to txt
      end
    end
    on every click
      increment :turn
      set mine to :turn
      put 'Loading' into #out
      call setTimeout(\ -> finish(mine, 'Timed out'), 1000)
      set found to lookup(#query's value)
      call finish(mine, found)
    catch err
      call finish(mine, 'Failed: ' + err.message)
    end
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 300 }, { wait: 300 }, { wait: 1000 }, { fill: "#query", value: box }, { click: "#btn" }, { wait: 600 }, { wait: 1000 }]
    - steps: [{ fill: "#query", value: blackthorn }, { click: "#btn" }, { wait: 850 }, { wait: 300 }, { wait: 600 }, { fill: "#query", value: box elder tree }, { click: "#btn" }, { wait: 1200 }]
    - steps: [{ fill: "#query", value: boxwood tree }, { click: "#btn" }, { wait: 700 }, { fill: "#query", value: alder }, { click: "#btn" }, { wait: 500 }, { wait: 400 }, { wait: 600 }]
    - steps: [{ fill: "#query", value: willow }, { click: "#btn" }, { fill: "#query", value: a }, { click: "#btn" }, { wait: 300 }, { wait: 1000 }]

- id: upload-pool
  stratum: hard
  on: "#btn"
  task: >-
    The page's function upload is asynchronous: it gives a promise. A click puts every item of #files whose data-state
    is "new" or "failed" at the back of a queue, in page order, with data-state "queued". Whenever fewer than two
    uploads are running, the item at the front at once gets "running" and upload is called with its text. When that
    promise resolves the item gets "done". When it rejects, the item goes to the back of the queue as "queued", unless
    that was its second failure since the click that queued it: then it gets "failed". Each time an upload ends and
    leaves nothing queued or running, #summary shows how many items of the list are in those two final states, like "3
    done, 1 failed". A click that queues anything empties #summary.
  html: |
    <main _="
    def upload(file)
      set parts to file.split(':')
      call #calls.append(parts[0])
      set tries to #calls.textContent.split(parts[0]).length - 1
      wait Number(parts[1]) ms
      if tries <= Number(parts[2]) throw Error('lost') end
    end
    ">
    <ul id="files"><li data-state="new">a:400:0</li><li data-state="new">b:1000:0</li><li data-state="done">c:200:0</li><li data-state="new">d:400:3</li><li data-state="new">e:600:1</li></ul>
    <button id="btn">Upload</button><p id="summary"></p><p id="calls"></p>
    </main>
  reference: |
    init
      set :waiting to []
      set :running to 0
    end
    def attempt(item)
      call upload(item.textContent)
      return true
    catch err
      return false
    end
    def pump()
      repeat while :running < 2 and :waiting.length > 0
        increment :running
        send work(job: :waiting.shift()) to me
      end
    end
    on click
      for item in Array.from(#files's children)
        if item.dataset.state is 'new' or item.dataset.state is 'failed'
          set item.dataset.state to 'queued'
          call :waiting.push({item: item, failures: 0})
          set #summary's textContent to ''
        end
      end
      call pump()
    end
    on every work(job)
      set job.item.dataset.state to 'running'
      if attempt(job.item)
        set job.item.dataset.state to 'done'
      else if job.failures is 0
        set job.failures to 1
        set job.item.dataset.state to 'queued'
        call :waiting.push(job)
      else
        set job.item.dataset.state to 'failed'
      end
      decrement :running
      call pump()
      if :running is 0
        set #summary's textContent to #files.querySelectorAll('[data-state=done]').length + ' done, ' + #files.querySelectorAll('[data-state=failed]').length + ' failed'
      end
    end
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 500 }, { click: "#btn" }, { wait: 360 }, { wait: 200 }, { wait: 400 }, { wait: 700 }, { click: "#btn" }, { wait: 500 }, { wait: 400 }, { click: "#btn" }]
    - steps: [{ click: "#btn" }, { wait: 1600 }, { click: "#btn" }, { wait: 500 }, { wait: 500 }]

- id: optimistic-save
  stratum: hard
  on: "#btn"
  task: >-
    The page's function save is asynchronous: it gives a promise. The number in #qty starts out as the saved number. A
    click adds one to it at once and, unless a save is running, calls save with the new number, as a number. Only one
    save runs at a time. When a save resolves, the number that it was given becomes the saved number, and if #qty now
    shows another, one save of that starts at once. When a save rejects, #qty goes back to the saved number, dropping
    any clicks made meanwhile, and #error shows the error's message until the next click empties it. The button has the
    class "saving" exactly while a save is running.
  html: |
    <main _="
    def save(n)
      call #calls.append(JSON.stringify(n) + ';')
      wait 500ms
      if n mod 4 is 0 throw Error('<' + n + '> is refused') end
    end
    ">
    <button id="btn">Add</button><span id="qty">0</span><p id="error"></p><p id="calls"></p>
    </main>
  reference: |
    init set :saved to Number(#qty's textContent) end
    on every click
      increment #qty's textContent
      set #error's textContent to ''
      if I match .saving exit end
      add .saving to me
      repeat while Number(#qty's textContent) is not :saved
        set sent to Number(#qty's textContent)
        call save(sent)
        set :saved to sent
      end
      remove .saving from me
    catch err
      set #qty's textContent to :saved
      set #error's textContent to err.message
      remove .saving from me
    end
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }, { click: "#btn" }, { wait: 600 }, { wait: 600 }, { click: "#btn" }, { click: "#btn" }, { wait: 600 }, { click: "#btn" }, { wait: 600 }]
    - steps: [{ click: "#btn" }, { click: "#btn" }, { click: "#btn" }, { click: "#btn" }, { wait: 600 }, { click: "#btn" }, { wait: 600 }, { click: "#btn" }, { wait: 600 }]

- id: fastest-mirror
  stratum: hard
  on: "#btn"
  task: >-
    The page's function ping is asynchronous: it gives a promise. A click empties #best, takes the classes "up" and
    "down" from the items of #mirrors, and calls ping with the text of each item, in page order and all at once. As
    each promise settles, its item gets "up" if it resolved and "down" if it rejected. The first to resolve also shows
    its text and value in #best, like "eu (0)". If all reject, #best shows "None" when the last does. Clicks are
    ignored until every promise has settled.
  html: |
    <main _="
    def ping(name)
      call #calls.append(name + ';')
      increment :count
      set fails to (name contains 'x') or (:count is between 5 and 8)
      wait (name.length * 200) ms
      if fails throw Error('down') end
      return name.length - 4
    end
    ">
    <ul id="mirrors"><li>us-west</li><li>x</li><li>asia</li><li>oceania-x</li></ul><button id="btn">Test</button><p id="best"></p><p id="calls"></p>
    </main>
  reference: |
    def reach(item)
      set load to ping(item.textContent)
      add .up to item
      if #best's textContent === '' set #best's textContent to item.textContent + ' (' + load + ')' end
    catch err
      add .down to item
    end
    on click
      if :pending exit end
      set #best's textContent to ''
      for item in Array.from(#mirrors's children)
        remove .up .down from item
        increment :pending
        send probe(item: item) to me
      end
    end
    on every probe(item)
      call reach(item)
      decrement :pending
      if :pending is 0 and #best's textContent === '' put 'None' into #best end
    end
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 400 }, { wait: 600 }, { click: "#btn" }, { wait: 500 }, { click: "#btn" }, { wait: 500 }, { click: "#btn" }, { wait: 1600 }, { wait: 400 }, { click: "#btn" }, { wait: 1000 }]

- id: word-ranks
  stratum: hard
  on: "#entry"
  task: >-
    Whenever the text changes, replace the contents of #ranks with one <li> for each of its four most frequent words,
    or for all of them if there are fewer. A word is a longest run of the letters a to z and digits, after
    lower-casing. Order them by falling count, and equal counts by first appearance. An item reads like "2. cat (3)":
    its rank, the word and the count. Equal counts share a rank and the following ranks are skipped, as in 1, 2, 2, 4.
  html: <textarea id="entry"></textarea><ul id="ranks"></ul>
  reference: |
    on input
      set entries to []
      for word in (my value.toLowerCase().match(RegExp('[a-z0-9]+', 'g')) or [])
        set tally to entries.find(\ e -> e.word === word)
        if tally increment tally.count else call entries.push({word: word, count: 1}) end
      end
      call entries.sort(\ p, q -> q.count - p.count)
      set #ranks's textContent to ''
      for tally in entries.slice(0, 4)
        set item to document.createElement('li')
        set item.textContent to (entries.findIndex(\ e -> e.count is tally.count) + 1) + '. ' + tally.word + ' (' + tally.count + ')'
        call #ranks.appendChild(item)
      end
  scenarios:
    - steps:
        - { fill: "#entry", value: "The cat, the dog; THE cat and a dog" }
        - { fill: "#entry", value: "Mix, then bake, then cool, then slice and cool and eat" }
        - { fill: "#entry", value: "constructor 10 length 2 constructor 02 2 length" }
        - { fill: "#entry", value: "?!" }
        - { fill: "#entry", value: "0" }

- id: json-outline
  stratum: hard
  on: "#source"
  task: >-
    Whenever the text changes, parse it as JSON. If that fails, give the field the class "invalid" and leave #outline
    alone. Otherwise take the class away and replace the contents of #outline with one <li> for each leaf, depth first
    and in order. A leaf is anything but a non-empty array or object. An item is the plain text "PATH = VALUE", where
    VALUE is the leaf as JSON.stringify writes it, and PATH is "$" followed by ".key" for each step into an object and
    "[0]", "[1]" and so on for each step into an array.
  html: <textarea id="source"></textarea><ul id="outline"></ul>
  reference: |
    def walk(val, path)
      set keys to []
      if val !== null and Object(val) === val set keys to Object.keys(val) end
      if keys.length is 0
        set item to document.createElement('li')
        set item.textContent to path + ' = ' + JSON.stringify(val)
        call #outline.appendChild(item)
      end
      for key in keys
        if Array.isArray(val) call walk(val[key], path + '[' + key + ']') else call walk(val[key], path + '.' + key) end
      end
    end
    on input
      set parsed to JSON.parse(my value)
      remove .invalid from me
      set #outline's textContent to ''
      call walk(parsed, '$')
    catch err
      add .invalid to me
    end
  scenarios:
    - steps:
        - { fill: "#source", value: '{"a":[0,"",null,[]],"b":{"c":false,"d":{}},"length":"<b>"}' }
        - { fill: "#source", value: '{"a":' }
        - { fill: "#source", value: '{"if":{"type":"string"},"then":{"enum":["x",[1]]},"else":true}' }
        - { fill: "#source", value: "null" }
        - { fill: "#source", value: "" }
        - { fill: "#source", value: '"hi"' }
        - { fill: "#source", value: '[{"constructor":1},[[2]]]' }

- id: undo-redo
  stratum: hard
  on: "#editor"
  task: >-
    Keep a history of the field's values, which starts with its value on loading. An edit drops every entry after the
    current one and adds the new value as the current entry. But an edit that comes less than 500 ms after the previous
    edit, with no click on Undo or Redo in between, replaces the current entry instead. Only the latest four entries
    are kept. Undo and Redo move one entry back or forward and put it in the field; each is disabled exactly when there
    is no such entry. #place shows the current entry's number and the count, like "2/3".
  html: <div id="editor"><input id="field" value="start"><button id="undo" disabled>Undo</button><button id="redo" disabled>Redo</button><span id="place">1/1</span></div>
  reference: |
    init
      set :entries to [#field's value]
      set :at to 0
      set :edited to 0
    end
    def paint()
      set #undo's disabled to (:at is 0)
      set #redo's disabled to (:at is :entries.length - 1)
      set #place's textContent to (:at + 1) + '/' + :entries.length
    end
    on input
      if Date.now() - :edited >= 500 increment :at end
      set :entries to :entries.slice(0, :at).concat([#field's value]).slice(-4)
      set :at to :entries.length - 1
      set :edited to Date.now()
      call paint()
    end
    on click
      if target is #undo decrement :at else if target is #redo increment :at else exit end
      set :edited to 0
      set #field's value to :entries[:at]
      call paint()
    end
  scenarios:
    - steps: [{ fill: "#field", value: a }, { wait: 300 }, { fill: "#field", value: ab }, { click: "#place" }, { wait: 300 }, { fill: "#field", value: "" }, { wait: 700 }, { fill: "#field", value: c }, { click: "#undo" }, { click: "#undo" }, { click: "#redo" }, { fill: "#field", value: d }, { click: "#undo" }, { click: "#undo" }, { fill: "#field", value: e }, { click: "#redo" }, { click: "#undo" }]
    - steps: [{ fill: "#field", value: a }, { wait: 700 }, { fill: "#field", value: b }, { wait: 700 }, { fill: "#field", value: c }, { wait: 700 }, { fill: "#field", value: d }, { click: "#undo" }, { click: "#undo" }, { click: "#undo" }, { click: "#undo" }, { click: "#redo" }]

- id: french-amount
  stratum: hard
  on: "#amount"
  task: >-
    Whenever the field changes, show its amount in #shown. After trimming, a valid amount is an optional "-", one or
    more digits, and optionally a "." with one or more digits; for anything else show an em dash (U+2014). Round the
    decimal number exactly to two places, halves away from zero. Write the whole part without needless leading zeros
    and with a narrow no-break space (U+202F) between groups of three digits, then a comma, the two decimals, a
    no-break space (U+00A0) and a euro sign (U+20AC). An amount that is below zero after rounding starts with a minus
    sign (U+2212). The whole part has at most ten digits.
  html: <input id="amount"><output id="shown"></output>
  reference: |
    on input
      set parts to my value.trim().match(RegExp('^(-?)([0-9]+)(?:[.]([0-9]+))?$'))
      if not parts set #shown's textContent to '—' then exit end
      set decimals to (parts[3] or '').padEnd(3, '0')
      set cents to Number(parts[2] + decimals.slice(0, 2))
      if Number(decimals[2]) >= 5 increment cents end
      set digits to String(cents).padStart(3, '0')
      set whole to digits.slice(0, -2).replace(RegExp('\\B(?=([0-9]{3})+$)', 'g'), String.fromCharCode(8239))
      if parts[1] === '-' and cents > 0 set whole to String.fromCharCode(8722) + whole end
      set #shown's textContent to whole + ',' + digits.slice(-2) + String.fromCharCode(160, 8364)
  scenarios:
    - steps: [{ fill: "#amount", value: "1234567.5" }, { fill: "#amount", value: " -1.005 " }, { fill: "#amount", value: "-0.004" }, { fill: "#amount", value: "999.995" }, { fill: "#amount", value: "1e3" }, { fill: "#amount", value: "0007" }, { fill: "#amount", value: "" }, { fill: "#amount", value: "-123456.0449" }, { fill: "#amount", value: "5." }]

- id: formula-field
  stratum: hard
  on: "#formula"
  task: >-
    Whenever the field changes, show the formula's result in #result, as JavaScript's String writes the number. A
    formula has runs of digits, round brackets, the binary operators + - * / % ^ and unary minus, with any spaces
    between them. ^ is power: it binds tightest and groups to the right, and its exponent may start with unary minus.
    Next comes unary minus, which may repeat; then * / and % (JavaScript's remainder); then + and -; these group to the
    left. A blank field empties #result. Anything else that is not a formula shows "Syntax error". A formula that
    anywhere has zero on the right of / or % shows "Division by zero".
  html: <input id="formula"><output id="result"></output>
  reference: |
    def accept(mark)
      if :tokens[0] !== mark return false end
      call :tokens.shift()
      return true
    end
    def atom()
      if accept('(')
        set val to sum()
        if not accept(')') set :bad to true end
        return val
      end
      set token to :tokens.shift() or ''
      if not RegExp('^[0-9]').test(token) set :bad to true end
      return Number(token)
    end
    def factor()
      if accept('-') return 0 - factor() end
      set val to atom()
      if accept('^') return Math.pow(val, factor()) end
      return val
    end
    def product()
      set val to factor()
      repeat while ['*', '/', '%'].includes(:tokens[0])
        set op to :tokens.shift()
        set rhs to factor()
        if op !== '*' and rhs === 0 set :zero to true end
        if op === '*' set val to val * rhs else if op === '/' set val to val / rhs else set val to val mod rhs end
      end
      return val
    end
    def sum()
      set val to product()
      repeat while ['+', '-'].includes(:tokens[0])
        if :tokens.shift() === '+' set val to val + product() else set val to val - product() end
      end
      return val
    end
    on input
      set :tokens to my value.match(RegExp('[0-9]+|[^ ]', 'g'))
      if not :tokens set #result's textContent to '' then exit end
      set :bad to false
      set :zero to false
      set txt to String(sum())
      if :zero set txt to 'Division by zero' end
      if :bad or :tokens.length > 0 set txt to 'Syntax error' end
      set #result's textContent to txt
    end
  scenarios:
    - steps: [{ fill: "#formula", value: "2 + 3 * 4 - 10 / 4" }, { fill: "#formula", value: "-2^2" }, { fill: "#formula", value: "2^3^2" }, { fill: "#formula", value: "2^-1*--6" }, { fill: "#formula", value: "(1-8) % 4 - 1 - 1" }, { fill: "#formula", value: "0*(5)" }, { fill: "#formula", value: " " }]
    - steps: [{ fill: "#formula", value: "1/(2-2)" }, { fill: "#formula", value: "1/0+" }, { fill: "#formula", value: "7%0" }, { fill: "#formula", value: "1 2" }, { fill: "#formula", value: "0/3" }, { fill: "#formula", value: "(1" }, { fill: "#formula", value: "010" }, { fill: "#formula", value: "1.5" }, { fill: "#formula", value: "+1" }, { fill: "#formula", value: "()" }]

- id: mini-sheet
  stratum: hard
  on: "#sheet"
  task: >-
    On loading and whenever a field changes, each <output> shows the result of the field before it. Trim the field's
    value. If it does not start with "=", the result is that text. Otherwise the rest is terms joined by "+", each
    trimmed, and the result is their sum. A term is a run of digits or a field's name in either case. A named field
    counts as its sum if it is a formula, as its number if it is digits with an optional "-" in front, and as 0 if it
    is blank. The result is "#ERR" if a term is anything else, or names a field with other text, or leads to a cycle or
    to a field whose result is "#ERR".
  html: <div id="sheet"><input name="A" value="2"><output></output><input name="B" value="=A+a+1"><output></output><input name="C" value="=B+D+B"><output></output><input name="D"><output></output></div>
  reference: |
    def worth(field, seen)
      if not field or seen.includes(field) return NaN end
      set txt to field.value.trim()
      if RegExp('^(-?[0-9]+)?$').test(txt) return Number(txt) end
      if not txt.startsWith('=') return NaN end
      set total to 0
      for piece in txt.slice(1).split('+')
        set term to piece.trim().toUpperCase()
        if RegExp('^[0-9]+$').test(term)
          set total to total + Number(term)
        else
          set total to total + worth(Array.from(me.querySelectorAll('input')).find(\ f -> f.name.toUpperCase() === term), seen.concat([field]))
        end
      end
      return total
    end
    on load or input
      for field in me.querySelectorAll('input')
        set txt to field.value.trim()
        if txt.startsWith('=')
          set txt to worth(field, [])
          if isNaN(txt) set txt to '#ERR' end
        end
        set field.nextElementSibling.textContent to txt
      end
    end
  scenarios:
    - steps: [{ fill: "[name=A]", value: " -03 " }, { fill: "[name=D]", value: "= 0" }, { fill: "[name=D]", value: "=c" }, { fill: "[name=D]", value: "<i>" }, { fill: "[name=D]", value: "= 5 + 5 " }, { fill: "[name=A]", value: "=A" }, { fill: "[name=A]", value: "" }, { fill: "[name=B]", value: "=1+" }, { fill: "[name=B]", value: "=A" }, { fill: "[name=B]", value: "=E" }, { fill: "[name=B]", value: "=-1" }]

- id: tri-state-tree
  stratum: hard
  on: "#tree"
  task: >-
    A leaf is a checkbox with no list under it; the others are branches. When the user changes a branch, every enabled
    leaf below it is ticked, unless all of those were ticked already: then they are all unticked. On loading and after
    every change, a branch is checked exactly when all the leaves below it, disabled ones too, are ticked, and
    indeterminate exactly when some but not all are. #picked then lists, in page order and joined by ", ", the values
    of the checked boxes that have no checked branch above them, or "none".
  html: |
    <ul id="tree"><li><input type="checkbox" value="all"><ul><li><input type="checkbox" value="fruit"><ul><li><input type="checkbox" value="fig" checked></li><li><input type="checkbox" value="plum"></li></ul></li><li><input type="checkbox" value="nuts"><ul><li><input type="checkbox" value="pecan"></li><li><input type="checkbox" value="acorn" disabled></li></ul></li></ul></li><li><input type="checkbox" value="salt"></li></ul><p id="picked"></p>
  reference: |
    def leaves(box)
      return Array.from(box.parentElement.querySelectorAll('input')).filter(\ b -> not b.nextElementSibling)
    end
    on load or change
      if event.type is 'change' and target.nextElementSibling
        set free to leaves(target).filter(\ b -> not b.disabled)
        set wanted to free.some(\ b -> not b.checked)
        for box in free set box.checked to wanted end
      end
      set tops to []
      for box in me.querySelectorAll('input')
        set below to leaves(box)
        set ticked to below.filter(\ b -> b.checked).length
        set box.checked to (ticked is below.length)
        set box.indeterminate to (ticked > 0 and ticked < below.length)
        if box.checked and not tops.some(\ b -> b.parentElement.contains(box)) call tops.push(box) end
      end
      set #picked's textContent to tops.map(\ b -> b.value).join(', ') or 'none'
    end
  scenarios:
    - steps: [{ click: "[value=all]" }, { click: "[value=all]" }, { click: "[value=nuts]" }, { click: "[value=nuts]" }, { click: "[value=salt]" }, { click: "[value=plum]" }, { click: "[value=fig]" }, { click: "[value=fruit]" }]
    - html: <ul id="tree"><li><input type="checkbox" value="all"><ul><li><input type="checkbox" value="nuts"><ul><li><input type="checkbox" value="acorn" checked disabled></li></ul></li><li><input type="checkbox" value="fig"></li></ul></li></ul><p id="picked"></p>
      steps: [{ click: "[value=nuts]" }, { click: "[value=all]" }, { click: "[value=all]" }]

- id: range-clipboard
  stratum: hard
  on: "#list"
  task: >-
    The range is the items from an anchor to a cursor, inclusive; exactly those have the class "selected". Both start
    at the first item. A click on an item puts both there. These keys act on the list. ArrowDown and ArrowUp move the
    cursor by one, stopping at the ends, and bring the anchor to it unless Shift is held. Control+c copies the range's
    texts to the list's own clipboard, a variable and not the system's. Control+x does the same and removes the range;
    anchor and cursor go to the item that followed it, or else the last. Control+v, unless that clipboard is empty,
    inserts a new <li> for each text after the range, with the anchor on the first and the cursor on the last. In an
    empty list only Control+v does anything.
  html: <ul id="list" tabindex="0"><li class="selected">ash</li><li>&lt;elm&gt;</li><li>fir</li><li>oak</li></ul>
  reference: |
    init
      set :anchor to 0
      set :cursor to 0
      set :copied to []
    end
    def paint()
      set lo to Math.min(:anchor, :cursor)
      set hi to Math.max(:anchor, :cursor)
      for item in Array.from(my children) index i
        call item.classList.toggle('selected', i >= lo and i <= hi)
      end
    end
    on click
      set i to Array.from(my children).indexOf(target.closest('li'))
      if i < 0 exit end
      set :anchor to i
      set :cursor to i
      call paint()
    end
    on keydown(key, ctrlKey, shiftKey)
      set items to Array.from(my children)
      set lo to Math.min(:anchor, :cursor)
      set hi to Math.max(:anchor, :cursor)
      set chosen to items.slice(lo, hi + 1)
      if ctrlKey and key is 'v' and :copied.length > 0
        for txt in :copied
          set item to document.createElement('li')
          set item.textContent to txt
          call me.insertBefore(item, items[hi + 1] or null)
        end
        set :anchor to Math.min(hi + 1, items.length)
        set :cursor to (:anchor + :copied.length) - 1
      end
      if items.length > 0 and key.startsWith('Arrow')
        if key is 'ArrowDown' set :cursor to Math.min(:cursor + 1, items.length - 1) end
        if key is 'ArrowUp' set :cursor to Math.max(:cursor - 1, 0) end
        if not shiftKey and (key is 'ArrowDown' or key is 'ArrowUp') set :anchor to :cursor end
      end
      if items.length > 0 and ctrlKey and (key is 'c' or key is 'x')
        set :copied to chosen.map(\ li -> li.textContent)
        if key is 'x'
          remove chosen
          set :cursor to Math.max(0, Math.min(lo, my children.length - 1))
          set :anchor to :cursor
        end
      end
      call paint()
    end
  scenarios:
    - steps: [{ press: Control+v, on: "#list" }, { press: ArrowUp, on: "#list" }, { click: "li:nth-child(3)" }, { press: Shift+ArrowUp, on: "#list" }, { press: ArrowLeft, on: "#list" }, { press: x, on: "#list" }, { press: Control+c, on: "#list" }, { press: Control+v, on: "#list" }, { press: Shift+ArrowDown, on: "#list" }, { press: Shift+ArrowDown, on: "#list" }, { press: Control+x, on: "#list" }, { press: ArrowUp, on: "#list" }, { press: Control+v, on: "#list" }]
    - steps: [{ press: Control+x, on: "#list" }, { press: Shift+ArrowDown, on: "#list" }, { press: Shift+ArrowDown, on: "#list" }, { press: Control+x, on: "#list" }, { press: Control+c, on: "#list" }, { press: ArrowDown, on: "#list" }, { press: Control+v, on: "#list" }, { press: ArrowUp, on: "#list" }]

- id: menu-typeahead
  stratum: hard
  on: "#menu"
  task: >-
    The current item has tabindex 0 and the others -1; making an item current also focuses it. Items with
    aria-disabled="true" are always skipped. ArrowDown and ArrowUp go to the next and previous item, wrapping round,
    and Home and End to the first and last. Those four keys empty the search text, as do 500 ms with no letter added. A
    letter key without Control adds its letter to the search text. If that text is one letter, or one letter repeated,
    go to the next item after the current one that starts with the letter, wrapping round. Otherwise go to the first
    item that starts with the text, looking from the current one itself and wrapping round. Case is ignored, and with
    no match nothing moves. Other keys do nothing.
  html: <ul id="menu"><li tabindex="-1" aria-disabled="true">Cut</li><li tabindex="0">Copy</li><li tabindex="-1" aria-disabled="false">Save</li><li tabindex="-1">close</li><li tabindex="-1">Clone</li><li tabindex="-1" aria-disabled="true">Share</li></ul>
  reference: |
    on keydown(key, ctrlKey)
      set items to Array.from(me.querySelectorAll('li:not([aria-disabled=true])'))
      set cur to me.querySelector('[tabindex="0"]')
      set i to items.indexOf(cur)
      set ring to items.slice(i + 1).concat(items.slice(0, i + 1))
      if ['ArrowDown', 'ArrowUp', 'Home', 'End'].includes(key)
        set :typed to ''
        set moves to {ArrowDown: ring[0], ArrowUp: items.at(i - 1), Home: items[0], End: items.at(-1)}
        set found to moves[key]
      else if not ctrlKey and RegExp('^[a-z]$', 'i').test(key)
        if not :when or Date.now() - :when >= 500 set :typed to '' end
        set :when to Date.now()
        set :typed to :typed + key.toLowerCase()
        set prefix to :typed
        if prefix === prefix[0].repeat(prefix.length) set prefix to prefix[0] else call ring.unshift(cur) end
        set found to ring.find(\ li -> li.textContent.toLowerCase().startsWith(prefix))
      end
      if not found exit end
      call cur.setAttribute('tabindex', '-1')
      call found.setAttribute('tabindex', '0')
      call found.focus()
  scenarios:
    - steps: [{ press: ArrowUp, on: "[tabindex='0']" }, { press: ArrowDown, on: "[tabindex='0']" }, { press: c, on: "[tabindex='0']" }, { press: l, on: "[tabindex='0']" }, { wait: 300 }, { press: o, on: "[tabindex='0']" }, { wait: 300 }, { press: "n", on: "[tabindex='0']" }, { press: s, on: "[tabindex='0']" }, { wait: 700 }, { press: S, on: "[tabindex='0']" }, { press: End, on: "[tabindex='0']" }, { press: s, on: "[tabindex='0']" }, { press: Home, on: "[tabindex='0']" }]
    - steps: [{ press: Control+s, on: "[tabindex='0']" }, { press: c, on: "[tabindex='0']" }, { press: "1", on: "[tabindex='0']" }, { press: Escape, on: "[tabindex='0']" }, { press: C, on: "[tabindex='0']" }, { press: c, on: "[tabindex='0']" }, { press: l, on: "[tabindex='0']" }]

- id: month-grid
  stratum: hard
  on: "#calendar"
  task: >-
    data-date holds the chosen date. A click on #previous or #next moves it by one month, keeping the day of the month,
    or taking the month's last day if it has too few. A click on a day's cell chooses that day. On loading and after
    each of these, #weeks holds just that month: one <tr> of seven <td> for each week that it touches, Monday first. A
    cell's text is its day's number, and cells outside the month are empty and do nothing. The chosen day's cell has
    the class "chosen".
  html: <div id="calendar" data-date="2024-01-31"><button id="previous">Back</button><button id="next">On</button><table><tbody id="weeks"></tbody></table></div>
  reference: |
    def utc(year, month, day)
      make a Date from Date.UTC(year, month, day)
      return it
    end
    on load or click
      set parts to my dataset.date.split('-').map(Number)
      set year to parts[0]
      set month to parts[1] - 1
      set day to parts[2]
      if target is #previous decrement month end
      if target is #next increment month end
      if target matches <td/> and target.textContent !== '' set day to Number(target.textContent) end
      set days to utc(year, month + 1, 0).getUTCDate()
      set day to Math.min(day, days)
      set @data-date to utc(year, month, day).toISOString().slice(0, 10)
      set #weeks's textContent to ''
      set n to 1 - utc(year, month, 0).getUTCDay()
      repeat while n <= days
        set row to document.createElement('tr')
        repeat 7 times
          set cell to document.createElement('td')
          if n >= 1 and n <= days set cell.textContent to n end
          if n is day add .chosen to cell end
          call row.appendChild(cell)
          increment n
        end
        call #weeks.appendChild(row)
      end
    end
  scenarios:
    - steps: [{ click: "#next" }, { click: "#next" }, { click: "td" }, { click: "tr:nth-child(2) td" }, { click: "#previous" }]
    - html: <div id="calendar" data-date="2020-12-30"><button id="previous">Back</button><button id="next">On</button><table><tbody id="weeks"></tbody></table></div>
      steps: [{ click: "#next" }, { click: "#next" }, { click: "#previous" }, { click: "#previous" }]

- id: toast-stack
  stratum: hard
  on: "#app"
  task: >-
    A click on #post posts the value of #message. If a toast with that message is showing or waiting, its count goes up
    by one and its time left goes back to a full second; otherwise a new toast waits in line with a count of one.
    Whenever fewer than two are showing, the first in line is at once appended to #toasts as an <li>. Its plain text is
    the message, followed by " x2", " x3" and so on if the count is above one. A toast is removed when clicked, or when
    it has shown for a second. From a mouseenter on #toasts until the next mouseleave on it, no toast's time runs; each
    then goes on with the time that it had left.
  html: <div id="app"><input id="message" value="Saved"><button id="post">Post</button><ul id="toasts"></ul></div>
  reference: |
    init set :all to [] end
    def arm(toast)
      call clearTimeout(toast.timer)
      set toast.since to Date.now()
      if not :paused set toast.timer to setTimeout(\ -> drop(toast), toast.left) end
    end
    def drop(toast)
      call clearTimeout(toast.timer)
      remove toast.item
      set :all to :all.filter(\ t -> t !== toast)
      call paint()
    end
    def paint()
      for toast in :all.slice(0, 2)
        if not toast.item
          set toast.item to document.createElement('li')
          call #toasts.appendChild(toast.item)
          call arm(toast)
        end
        set txt to toast.message
        if toast.count > 1 set txt to txt + ' x' + toast.count end
        set toast.item.textContent to txt
      end
    end
    on click
      if target is #post
        set toast to :all.find(\ t -> t.message === #message's value)
        if toast
          increment toast.count
          set toast.left to 1000
          if toast.item call arm(toast) end
        else
          call :all.push({message: #message's value, count: 1, left: 1000})
        end
        call paint()
      else
        set toast to :all.find(\ t -> t.item === target)
        if toast call drop(toast) end
      end
    end
    on mouseenter from #toasts
      if :paused exit end
      set :paused to true
      for toast in :all.slice(0, 2)
        set toast.left to toast.left - (Date.now() - toast.since)
        call arm(toast)
      end
    end
    on mouseleave from #toasts
      if not :paused exit end
      set :paused to false
      for toast in :all.slice(0, 2) call arm(toast) end
    end
  scenarios:
    - steps: [{ click: "#post" }, { wait: 300 }, { fill: "#message", value: <b> }, { click: "#post" }, { fill: "#message", value: Sent }, { click: "#post" }, { click: "#post" }, { wait: 300 }, { fill: "#message", value: Saved }, { click: "#post" }, { wait: 400 }, { wait: 350 }, { wait: 400 }, { wait: 600 }]
    - steps: [{ click: "#post" }, { wait: 600 }, { dispatch: mouseenter, on: "#toasts" }, { fill: "#message", value: b }, { click: "#post" }, { fill: "#message", value: c }, { click: "#post" }, { wait: 2000 }, { click: "li:nth-child(2)" }, { wait: 2000 }, { dispatch: mouseleave, on: "#toasts" }, { wait: 200 }, { wait: 350 }, { click: "#post" }, { wait: 800 }, { wait: 400 }]

- id: sort-columns
  stratum: hard
  on: "#table"
  task: >-
    Keep a list of sort columns, empty at first. A click on a header that is not first in the list moves or adds it to
    the front, ascending. A click on the first makes it descending, or takes it off the list if it was descending. Then
    order the rows by the first column in the list, ties by the second and so on, and remaining ties as they were on
    loading. A column whose header has the class "number" compares numbers; the others compare lower-cased text by
    character code. Empty cells come last in either direction. The header that is first in the list has aria-sort
    "ascending" or "descending", and no other has that attribute.
  html: <table id="table"><thead><tr><th>Name</th><th class="number">Score</th></tr></thead><tbody><tr><td>bo</td><td>10</td></tr><tr><td>Cy</td><td></td></tr><tr><td></td><td>0</td></tr><tr><td>al</td><td>10.0</td></tr><tr><td>Bo</td><td>-2</td></tr><tr><td>0</td><td>9</td></tr></tbody></table>
  reference: |
    init
      set :rows to Array.from(me.querySelectorAll('tbody tr'))
      set :keys to []
    end
    def compare(upper, lower)
      for key in :keys
        set x to upper.children[key.header.cellIndex].textContent.toLowerCase()
        set y to lower.children[key.header.cellIndex].textContent.toLowerCase()
        if x === y continue end
        if x === '' return 1 end
        if y === '' return -1 end
        if key.header matches .number
          set x to Number(x)
          set y to Number(y)
        end
        if x > y return key.sign end
        if x < y return 0 - key.sign end
      end
      return 0
    end
    on click
      set header to target.closest('th')
      if not header exit end
      if :keys.length is 0 or :keys[0].header !== header
        set :keys to [{header: header, sign: 1}].concat(:keys.filter(\ k -> k.header !== header))
      else if :keys[0].sign is 1
        set :keys[0].sign to -1
      else
        call :keys.shift()
      end
      for row in :rows.slice().sort(compare) call me.querySelector('tbody').appendChild(row) end
      for cell in me.querySelectorAll('th') call cell.removeAttribute('aria-sort') end
      if :keys.length is 0 exit end
      if :keys[0].sign is 1 set word to 'ascending' else set word to 'descending' end
      call :keys[0].header.setAttribute('aria-sort', word)
    end
  scenarios:
    - steps: [{ click: th }, { click: th.number }, { click: th.number }, { click: td }, { click: th }, { click: th }, { click: th }, { click: th.number }]

- id: csv-preview
  stratum: hard
  on: "#csv"
  task: >-
    Whenever the text changes, read it as CSV. Commas separate fields and line feeds separate rows; a wholly empty line
    is no row. A field that starts with a double quote runs to its closing quote and may hold commas and line feeds,
    and two quotes inside it stand for one. In any other field a quote is an ordinary character. If a quoted field is
    never closed, or something other than a comma or line feed follows it, show "Bad quote in row N" in #problem,
    counting rows from 1, and leave #rows alone. Otherwise empty #problem and replace the contents of #rows with a <tr>
    for each row and a <td> of plain text for each field, adding empty cells so that all rows are as long as the
    longest.
  html: <textarea id="csv"></textarea><p id="problem"></p><table><tbody id="rows"></tbody></table>
  reference: |
    on input
      set rest to my value + '\n'
      set rows to []
      set fields to []
      repeat while rest !== ''
        set found to rest.match(RegExp('^(?:"((?:[^"]|"")*)"|([^",\n][^,\n]*)?)([,\n])'))
        if not found set #problem's textContent to 'Bad quote in row ' + (rows.length + 1) then exit end
        set rest to rest.slice(found[0].length)
        if found[0] === '\n' and fields.length is 0 continue end
        call fields.push(found[2] or (found[1] or '').replaceAll('""', '"'))
        if found[3] === '\n'
          call rows.push(fields)
          set fields to []
        end
      end
      set width to rows.reduce(\ most, r -> Math.max(most, r.length), 0)
      set #problem's textContent to ''
      set #rows's textContent to ''
      for fields in rows
        set row to document.createElement('tr')
        repeat width times index i
          set cell to document.createElement('td')
          set cell.textContent to fields[i] or ''
          call row.appendChild(cell)
        end
        call #rows.appendChild(row)
      end
  scenarios:
    - steps:
        - { fill: "#csv", value: "a,0,<b>,5\" nail\nx\n\n\"p,\"\"q\"\"\",\n" }
        - { fill: "#csv", value: "\"a\nb\"\n\n\"c\"d" }
        - { fill: "#csv", value: "\"\"\n,\n\"a\nb\"" }
        - { fill: "#csv", value: "a,\"b\"\"" }
        - { fill: "#csv", value: "" }

- id: card-mask
  stratum: hard
  on: "#card"
  task: >-
    Whenever the field changes, keep only its digits and regroup them. If they start with 34 or 37, keep at most 15 in
    groups of 4, 6 and 5; otherwise at most 16 in groups of 4. The field gets the groups joined by single spaces, with
    none at the end. #masked gets the same digits and groups, but with a bullet (U+2022) for every digit before the
    last four and a thin space (U+2009) between groups. #verdict is empty until the number has its full length. Then it
    is a check mark (U+2713) if the number passes the Luhn check and a ballot x (U+2717) if not. For that check, double
    every second digit, starting with the last but one and going left, and take 9 from results over 9; all the digits
    must then add up to a multiple of 10.
  html: <input id="card"><p id="masked"></p><p id="verdict"></p>
  reference: |
    def grouped(txt, sizes, gap)
      set groups to []
      for size in sizes
        if txt !== '' call groups.push(txt.slice(0, size)) end
        set txt to txt.slice(size)
      end
      return groups.join(gap)
    end
    on input
      set digits to my value.replace(RegExp('[^0-9]', 'g'), '')
      set sizes to [4, 4, 4, 4]
      if RegExp('^3[47]').test(digits) set sizes to [4, 6, 5] end
      set full to sizes.reduce(\ x, y -> x + y)
      set digits to digits.slice(0, full)
      set my value to grouped(digits, sizes, ' ')
      set #masked's textContent to grouped(digits.slice(-4).padStart(digits.length, '•'), sizes, String.fromCharCode(8201))
      set total to 0
      for digit in digits.split('').reverse() index i
        set n to Number(digit) * (1 + (i mod 2))
        if n > 9 decrement n by 9 end
        increment total by n
      end
      if digits.length < full set mark to '' else if total mod 10 is 0 set mark to '✓' else set mark to '✗' end
      set #verdict's textContent to mark
    end
  scenarios:
    - steps: [{ fill: "#card", value: "4a2-4" }, { fill: "#card", value: "42424242" }, { fill: "#card", value: "4242 4242 4242 4242 99" }, { fill: "#card", value: "4242424242424241" }, { fill: "#card", value: "3782822463100051" }, { fill: "#card", value: "34000" }, { fill: "#card", value: "x" }]

- id: role-flags
  stratum: hard
  on: "#roles"
  task: >-
    A box's data-needs lists the names of the boxes that it needs, separated by spaces; needs may form a cycle. Ticking
    a box also ticks all that it needs, directly or not. Unticking one also unticks all that need it, directly or not.
    After either, #mask holds the bitwise OR of the ticked boxes' values, which may share bits, as upper-case hex with
    "0x" in front and at least four digits.
  html: |
    <div id="roles"><input type="checkbox" name="read" value="1"><input type="checkbox" name="write" value="3" data-needs="read"><input type="checkbox" name="push" value="40" data-needs="pull write"><input type="checkbox" name="pull" value="2568" data-needs="push"><input type="checkbox" name="read-log" value="65540" data-needs=""><input type="checkbox" name="audit" value="6" data-needs="read-log"></div><output id="mask">0x0000</output>
  reference: |
    def needs(box, other)
      return (box.dataset.needs or '').split(' ').includes(other.name)
    end
    def spread(box)
      for other in me.querySelectorAll('input')
        if other.checked is box.checked continue end
        if (box.checked and needs(box, other)) or (other.checked and needs(other, box))
          set other.checked to box.checked
          call spread(other)
        end
      end
    end
    on change
      call spread(target)
      set values to Array.from(me.querySelectorAll('input:checked')).map(\ b -> Number(b.value))
      set mask to 0
      set bit to 1
      repeat while values.some(\ v -> v >= bit)
        if values.some(\ v -> Math.floor(v / bit) mod 2 is 1) increment mask by bit end
        set bit to bit * 2
      end
      set #mask's textContent to '0x' + mask.toString(16).toUpperCase().padStart(4, '0')
    end
  scenarios:
    - steps: [{ click: "[name=pull]" }, { click: "[name=audit]" }, { click: "[name=read]" }, { click: "[name=push]" }, { click: "[name=pull]" }, { click: "[name=read-log]" }, { click: "[name=read]" }]

- id: stock-ledger
  stratum: hard
  on: "#stock"
  task: >-
    #in adds the number in #amount to the stock of the trimmed name in #item, and #out takes it away. A click on either
    does nothing if the name is empty, if the amount is not a run of digits above zero, or if stock would go below
    zero. Each name in stock has an <li> in #shelf, with the name in data-name, the stock in data-count and plain text
    like "bolt: 3". Names match exactly. A new one goes before the first that is greater by character code, or else at
    the end, and one that reaches zero is removed. #undo reverses the latest change that has not been reversed, if any.
  html: |
    <div id="stock"><input id="item" value="nut"><input id="amount" value="2"><button id="in">In</button><button id="out">Out</button><button id="undo">Undo</button><ul id="shelf"><li data-name="bolt" data-count="3">bolt: 3</li></ul></div>
  reference: |
    def adjust(label, delta)
      set rows to Array.from(#shelf's children)
      set row to rows.find(\ li -> li.dataset.name === label)
      set count to delta
      if row increment count by row.dataset.count end
      if count < 0 return false end
      if not row
        set row to document.createElement('li')
        set row.dataset.name to label
        call #shelf.insertBefore(row, rows.find(\ li -> li.dataset.name > label) or null)
      end
      set row.dataset.count to count
      set row.textContent to label + ': ' + count
      if count is 0 remove row end
      return true
    end
    init set :changes to [] end
    on click from #undo
      set change to :changes.pop()
      if change call adjust(change.label, 0 - change.delta) end
    end
    on click from #in or click from #out
      set label to #item's value.trim()
      if label === '' or not RegExp('^0*[1-9][0-9]*$').test(#amount's value) exit end
      set delta to Number(#amount's value)
      if target is #out set delta to 0 - delta end
      if adjust(label, delta) call :changes.push({label: label, delta: delta}) end
    end
  scenarios:
    - steps: [{ click: "#undo" }, { click: "#out" }, { click: "#in" }, { click: "#in" }, { fill: "#item", value: " <a> " }, { click: "#in" }, { fill: "#item", value: bolt }, { click: "#out" }, { click: "#out" }, { fill: "#amount", value: "01" }, { click: "#out" }, { click: "#undo" }, { click: "#undo" }, { click: "#undo" }]
    - steps: [{ click: "#in" }, { fill: "#amount", value: "0" }, { click: "#in" }, { fill: "#amount", value: "1.5" }, { click: "#in" }, { fill: "#amount", value: "1" }, { fill: "#item", value: " " }, { click: "#in" }, { click: "#undo" }, { click: "#undo" }]

- id: cue-sheet
  stratum: hard
  on: "#btn"
  task: >-
    A click starts a run and sets the button's text to "Stop". Each item of #cues gets the class "lit" data-start
    milliseconds after that click, and data-length milliseconds later swaps it for "past". Cues may overlap and are in
    no order. When the last one ends, the run is over and the text goes back to "Play". A click during a run ends it at
    once: the text goes back, "lit" is taken from all items and no more of its cues happen. Starting a run takes "past"
    from all items.
  html: <button id="btn">Play</button><ul id="cues"><li data-start="400" data-length="1200">Spot</li><li data-start="0" data-length="800">Wash</li><li data-start="800" data-length="400">Flash</li></ul>
  reference: |
    def halted()
      for timer in :timers call clearTimeout(timer) end
      set :timers to null
      remove .lit from #cues's children
      put 'Play' into me
    end
    def finish(item)
      call item.classList.replace('lit', 'past')
      if not #cues.querySelector('li:not(.past)') call halted() end
    end
    def schedule(item)
      set begins to Number(item.dataset.start)
      call :timers.push(setTimeout(\ -> item.classList.add('lit'), begins))
      call :timers.push(setTimeout(\ -> finish(item), begins + Number(item.dataset.length)))
    end
    on click
      if :timers call halted() then exit end
      set :timers to []
      put 'Stop' into me
      for item in Array.from(#cues's children)
        remove .past from item
        call schedule(item)
      end
    end
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 600 }, { wait: 400 }, { wait: 400 }, { wait: 400 }, { click: "#btn" }, { wait: 1000 }, { click: "#btn" }, { wait: 1000 }]
    - steps: [{ click: "#btn" }, { wait: 200 }, { click: "#btn" }, { click: "#btn" }, { wait: 260 }, { wait: 380 }, { wait: 380 }, { wait: 440 }, { wait: 400 }]

- id: opening-hours
  stratum: hard
  on: "#time"
  task: >-
    Each item of #shops lists its daily spans in data-hours, separated by commas; there may be none. A span includes
    its start but not its end, and runs past midnight if it ends before it starts. Spans may touch or overlap. Whenever
    the field changes to a time from "00:00" to "23:59", with two digits in each part, set each item's data-state. A
    shop that is open then is "closing" if it will be shut at some minute up to and including 30 minutes later, and
    "open" if not. One that is shut is "opening" if it will be open at some such minute, and "closed" if not. For any
    other value of the field, remove data-state from all.
  html: <input id="time"><ul id="shops"><li data-hours="09:00-12:00,12:00-17:30">Baker</li><li data-hours="22:00-00:10,00:20-02:00">Bar</li><li data-hours="">Kiosk</li><li data-hours="00:00-09:15">Depot</li></ul>
  reference: |
    def minutesOf(clock)
      return (Number(clock.slice(0, 2)) * 60) + Number(clock.slice(3, 5))
    end
    def trading(shop, minute)
      for span in shop.dataset.hours.split(',').filter(Boolean)
        set begins to minutesOf(span) - 1440
        if (minute - begins) mod 1440 < (minutesOf(span.slice(6)) - begins) mod 1440 return true end
      end
      return false
    end
    def stateOf(shop, minute)
      set now to trading(shop, minute)
      repeat 30 times index i
        if trading(shop, minute + i + 1) is now continue end
        if now return 'closing' else return 'opening' end
      end
      if now return ('open') else return 'closed' end
    end
    on input
      for shop in #shops's children
        if RegExp('^([01][0-9]|2[0-3]):[0-5][0-9]$').test(my value)
          set shop.dataset.state to stateOf(shop, minutesOf(my value))
        else
          remove @data-state from shop
        end
      end
    end
  scenarios:
    - steps: [{ fill: "#time", value: "08:30" }, { fill: "#time", value: "09:00" }, { fill: "#time", value: "11:45" }, { fill: "#time", value: "17:00" }, { fill: "#time", value: "17:30" }, { fill: "#time", value: "24:00" }, { fill: "#time", value: "23:29" }, { fill: "#time", value: "23:55" }, { fill: "#time", value: "00:10" }, { fill: "#time", value: "9:00" }]
