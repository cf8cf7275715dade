# The technician's screen: what only the window says.
ui-window-steps = Steps
ui-window-options = Menu
ui-window-messages = Messages
ui-window-picture = Picture
ui-window-close = Close
ui-window-more = More
ui-window-nothing = Nothing can be done with this now.
ui-window-confirm = OK
ui-window-keypad = Keypad
# The sign between the whole part of a number and its fraction.
ui-window-decimal-separator = .
ui-window-search = Type to find a thing
ui-window-no-match = Nothing has that name.
ui-window-narrow = There are more things. Type a name to find one.
ui-window-speed = Speed
ui-window-view-wide = Everything
ui-window-view-top = From above
# $thing is the English name of a writing system, such as Thai.
ui-window-no-font = Some text cannot be shown, since this computer has no font for it. Install { $thing }.
ui-window-help-things = T
    The list of things
ui-window-help-steps = S
    The steps and the score
ui-window-help-options = M
    The menu
ui-window-help-focus = Tab or the arrows, then Enter
    Choose a control
ui-window-help-close = Esc
    Close what is open
