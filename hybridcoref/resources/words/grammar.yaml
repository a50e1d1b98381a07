# Words that the rules for speech and for nouns depend on.
format_version: 1
lists:
  speech-verbs: >-
    anheben antworten ausrufen befehlen beginnen bemerken berichten beten betteln bitten brüllen
    brummen drohen einfallen entgegnen erklären erwidern erwiedern erzählen flehen flüstern
    fortfahren fragen fügen hauchen jammern jubeln klagen knurren kreischen lispeln mahnen meinen
    melden murmeln murren rufen sagen schelten schluchzen schreien seufzen singen sprechen spotten
    stammeln stöhnen stottern trösten unterbrechen versetzen versichern warnen wiederholen zischen
    antwortete bat befahl begann entgegnete erwiderte erwiederte fragte frug rief sagte sang schalt
    schrie sprach spricht unterbrach versetzte
  thought-verbs: denken dachte denkt überlegen
  # Besides those, they introduce indirect speech.
  reporting-verbs: >-
    ankündigen antragen argumentieren äußern bedauern behaupten bekräftigen beklagen bestätigen
    bestreiten beteuern betonen einräumen einwenden ergänzen erkundigen erläutern fordern gestehen
    glauben kritisieren kündigen mitteilen räumen schreiben schwören teilen unterstreichen verkünden
    verlangen vermuten versprechen vorwerfen zugeben bestritt gestand schrieb schwor unterstrich
    versprach mitteilte
  # Their es stands for no one.
  impersonal-verbs: >-
    dauern dämmern donnern fehlen gefallen geben gelingen gelten geschehen handeln heißen klingen
    klopfen regnen scheinen schneien währen gab gelang geschah hieß schien
  # With a capital, a tagger takes these for names.
  cries: >-
    Ach Aha Ahoi Au Autsch Bah Basta Bravo Donnerwetter Eia Gottlob Haha Hahaha Halleluja Halali
    Hallo Halloh Heda Hehe Hei Heia Heida Heisa Heissa Heißa Heisassa Heissassa
    Herrje Herrjeh Herrjemine Hihi Hm Hoho Holla Hollah Hopp Hoppla Hopsa Hopsasa Hu Huch Huhu Hui
    Hurra Hurrah Hussa Hussah Jawohl Jemine Juchhe Juchhei Juchheisa Juchheissa Juchheißa Juchhu Juhu
    Na Nanu Oha Oho Oje Okay Pah Papperlapapp Pfui Potz Potzblitz Potztausend Prosit Prost Pst Puh
    Sapperlot Sapperment Tja Topp Trara Tschüss Uff Vivat Wow
  # They open a letter.
  greetings: lieb liebste teuer teure teuerste geehrt verehrt hochverehrt geliebt wert bester
  ranks: >-
    älteste/mittelste/jüngste
    erste/zweite/dritte/vierte/fünfte/sechste/siebente/achte/neunte/zehnte/elfte/zwölfte
  # The words of a set exclude each other: der älteste is not der jüngste.
  contrasts: [{list: ranks}, arm/reich, alt/jung/neu, recht/falsch, weiß/schwarz]
  # They stand for a character when no noun follows: da sprach der jüngste.
  stand-ins: [{list: ranks}, andere, andern, andre, anderer, beiden, übrigen, ältere, jüngere, jährige]
