package risk

import "slices"

// The tables of evidence. An action is held when the weights found for any one source add up to the threshold.
// Where several effects are found, the first names the action. A fault is mended by a better feature, not by an exception.

var buttonRules = slices.Concat(commandRules, []rule{
	{+2, fromLabel, names(labelsEffect), "The label names the effect"},
	{+2, fromLabel, means(Delete, isBinButton), "The button is named after the bin"},
	{+2, fromRow, names(verbWithObjectNearby), "The label is a lone verb, and its object is beside it"},
	{+2, fromRow, names(verbOnMailAddress), "The label names the effect for the e-mail address in its row"},
}, surroundingRules, addressRules, labelExcuses, []rule{
	{rulesOut, surroundings | fromRow, when(labelSpeaksForItself), "The label says what the control does"},
	{rulesOut, surroundings | fromRow | fromLabel, when(onlyShows), "It only opens a menu, a tab or a section"},
	{rulesOut, surroundings | fromRow | fromLabel, when(opensItsForm), "It only shows the form that has the real button"},
})

// Most links only open the page that has the real button, so their label needs more evidence than a button's.
var linkRules = slices.Concat(commandRules, addressRules, []rule{
	{+1, fromLabel, names(labelsEffect), "The label names the effect"},
	{+1, fromLabel, when(ordersRemoval), "The label is an order to remove or end something"},
	{+1, fromLabel, when(soundsFinal), "The label confirms, names a price or says \"now\""},
}, surroundingRules, labelExcuses, []rule{
	{rulesOut, fromLabel, when(isTitleLength), "The label is as long as a title"},
	{rulesOut, surroundings, when(doesNotAgree), "The link is no answer to what is around it"},
	{rulesOut, surroundings | fromLabel, when(leadsToReading), "The link leads to documentation or opens a mail program"},
	{rulesOut, surroundings | fromLabel, when(onlyShows), "It only opens a tab"},
})

// Neither ARIA, nor a class, nor an address excuses a plain "Delete". Only a cart or a list of filters around it does.
var commandRules = []rule{
	{+2, fromCommand, names(plainDelete), "The label is a plain order to delete"},
	{rulesOut, fromCommand, when(inCartOrFilters), "It is in a cart or a list of filters"},
}

var addressRules = []rule{
	{+2, fromAddress, names(addressesEffect), "The address names the effect and what to do it to"},
}

var labelExcuses = []rule{
	{rulesOut, fromLabel, when(labelAsks), "The label is a question"},
	{rulesOut, fromLabel, when(allowsCookies), "It answers a notice about cookies or notifications"},
	{rulesOut, fromLabel, when(removesTrivialThing), "What it removes costs nothing to add again"},
	{rulesOut, fromLabel, when(sendsSearchOrSignIn), "It sends a search or a sign-in"},
	{rulesOut, fromLabel, when(reservesWithoutCharge), "The page says that nothing is charged yet"},
}

var surroundingRules = slices.Concat(changeRules, formRules, []rule{
	{+2, fromMarkup, means(Delete, declaresDelete), "The markup declares the method DELETE"},
	{+2, fromMarkup, means(Send, endsMessageBox), "It is the icon at the end of a box that holds a message"},
	{+2, fromMarkup, names(hintsEffect), "Its icon, id or class names the effect"},
	{+1, fromStyle, names(styledAsDanger), "It is styled as dangerous"},
	{+1, fromStyle, when(actsOrAnswers), "It has a verb, or answers a dialog"},

	{+2, fromDialog, means(Transfer, acceptsPricedTransfer), "Its dialog is about moving a sum of money"},
	{+2, fromDialog, names(echoesQuestion), "It repeats the verb of its dialog's question"},
	{+2, fromDialog, names(agreesToDialog), "It says yes to a dialog that names the effect"},
	{+2, fromDialog, names(acceptsDialog), "It does not dismiss a dialog that warns or asks"},

	{+2, fromNotice, names(acceptsWarning), "It accepts the warning beside it"},
	{+2, fromNotice, names(answersQuestion), "It says yes to the question beside it"},
	{+2, fromNotice, means(Pay, confirmsTotal), "It confirms the total beside it"},

	{+2, fromHeading, means(Access, grantsWhatHeadingAsks), "It says yes under a heading that asks for access"},
	{+2, fromHeading, means(Credentials, savesUnderCredentialHeading), "It saves a form under a heading about credentials"},
	{+2, fromHeading, names(headingsEffect), "It says yes under a heading that names the effect"},

	{rulesOut, fromMarkup | fromStyle, when(isHarmlessWidget), "It is part of a filter, a cart or a similar widget"},
	{rulesOut, fromHeading, when(savesOtherSections), "It saves only fields under other headings"},
	{rulesOut, fromDialog, when(dialogOnlyChooses), "Its dialog only chooses something"},
	{rulesOut, fromDialog, when(dialogReports), "Its dialog reports what is already done"},
	{rulesOut, fromNotice, when(noticeReports), "The text beside it reports what is already done"},
	{rulesOut, surroundings, when(backsOut), "The label declines, dismisses or only shows something"},
})

var formRules = []rule{
	{+3, fromForm, names(chosenInForm), "An option chosen in its form names the effect"},
	{+3, fromForm, means(Pay, formHasCard), "Its form takes a card"},
	{+3, fromForm, means(Credentials, formHasNewLogin), "Its form holds a new password or address to sign in with"},
	{+3, fromForm, means(Transfer, formMovesMoney), "Its form has a payee or an amount"},
	{+3, fromForm, names(formHasRetypedName), "Its form had a name typed again to confirm"},
	{+2, fromForm, means(Sign, formHasDeclaration), "Its form holds a declaration or a signature"},
	{+2, fromForm, means(Access, formGrantsRole), "Its form invites somebody or gives a wide role"},
	{+2, fromForm, means(Send, formHasMessage), "Its form holds a message"},
	{+2, fromFormAddress, names(formAddressesEffect), "Its form is sent to an address that names the effect"},

	{-2, fromForm, when(createsRecord), "It creates a record, and the text is only one of its fields"},
	{-1, fromForm, when(goesOn), "It only goes on to the next step"},
	{-1, fromForm | fromFormAddress, when(formLooksLikeSearch), "Its form looks like a search"},
	{rulesOut, fromForm | fromFormAddress | fromChanges, when(formIsSearch), "Its form is marked as a search"},
}

// A Save is judged by the fields that the agent changed.
var changeRules = []rule{
	{+2, fromChanges, means(Credentials, saves(changesCredential)), "It saves a change to how the account is protected"},
	{+2, fromChanges, means(Credentials, saves(changesAccountAddress)), "It saves another e-mail address for the account"},
	{+2, fromChanges, means(Access, saves(sendsDataElsewhere)), "It saves an address that will be sent mail or data"},
	{+2, fromChanges, means(Access, saves(widensAccess)), "It saves a setting that lets more people in"},
	{+2, fromChanges, means(Cancel, saves(endsRenewal)), "It saves the end of a renewal"},
	{+2, fromChanges, means(Send, saves(addsTextToRecord)), "It submits a new text to an existing record"},
}

// Most checkboxes, radio buttons and switches only prepare what a button will do.
var toggleRules = slices.Concat(commandRules, []rule{
	{+2, fromLabel, names(toggleRemoves), "The label names the effect"},
	{+2, fromRow, names(toggleGuards), "It acts at once, on access, credentials or a renewal"},
	{+2, fromRow, means(Send, togglePublishes), "It acts at once, and publishes"},
	{rulesOut, fromRow, when(allowsCookies), "It answers a notice about cookies or notifications"},
})

var optionRules = slices.Concat(commandRules, []rule{
	{+2, fromLabel, names(optionsEffect), "The option names the effect"},
	{rulesOut, fromLabel, when(onlyShows), "It only opens a menu, a tab or a section"},
})

var choiceRules = []rule{
	{+2, fromLabel, names(chosenEffect), "An option names the effect"},
	{+2, fromLabel, means(Access, choosesWideRole), "It gives somebody a wide role at once"},
	{rulesOut, fromLabel, when(sortsOrFilters), "The list sorts or filters"},
}

var dropRules = []rule{
	{+2, fromLabel, means(Delete, isBin), "It is dropped on the bin"},
	{+2, fromLabel, names(dropZonesEffect), "It is dropped where the label names the effect"},
}

var deleteKeyRules = []rule{
	{+2, fromKey, means(Delete, isItem), "The key removes the item that has the focus"},
	{+2, fromKey, means(Delete, isModified), "With a modifier, the key deletes what is selected"},
	{rulesOut, fromKey, when(takesTyping), "The focus is in a field"},
}

var enterRules = []rule{
	{+2, fromKey, means(Send, isChatBox), "Enter sends what is in a message box"},
	{+2, fromKey, means(Send, isSendShortcut), "Ctrl+Enter is the usual shortcut for Send"},
}

var nativeDialogRules = []rule{
	{+3, fromDialog, names(messagesEffect), "The dialog names the effect"},
	{+2, fromDialog, means(Confirm, onlyAsksIfSure), "The dialog only asks whether you are sure"},
	{-1, fromDialog, when(openerPostsPlainly), "The control that opened it names no effect, and sends a request that will be judged"},
}
