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
